// MPICH's selection trees. A file replaces a whole tree, so ours is the library's own with branches added. The device
// has a second tree, which is asked first and may never reach the other; it gets a dead end wherever there is a rule.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <map>

#include "mpi/exchange/libraries.hpp"
#include "mpi/rules/format.hpp"
#include "mpi/world.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

constexpr const char* tree_variable = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE";
constexpr const char* device_tree_variable = "MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE";

std::filesystem::path device_file(const std::filesystem::path& file) { return file.string() + ".ch4"; }

// The library installs no copy of its trees, and has them only as strings.
Json tree_in_library(std::string_view leaf) {
  static const std::string image = read_file(mpi_library_path());
  constexpr std::string_view start = R"({"collective=)";
  for (auto at = image.find(start); at != std::string::npos; at = image.find(start, at + 1)) {
    const std::string_view text = &image[at];
    if (text.find(leaf) != std::string_view::npos && is_json(text)) return parse_json(text);
  }
  throw RunError(fmt::format("{} does not have its own selection tree where we can read it, and rules must keep that",
                             mpi_library()));
}

// MPICH takes the first key that holds, and does not come back from it.
using Branches = std::vector<std::pair<std::string, Json>>;

Json first_of(const Branches& branches) {
  Json node = Json::object();
  for (const auto& [condition, branch] : branches) node[condition] = branch;
  return node;
}

using LeafFor = std::function<Json(const MpiRule&)>;

// The rules of one collective and one number of ranks, around what the library would do with an intracommunicator.
class Graft {
 public:
  Graft(Json own, LeafFor leaf) : own_(std::move(own)), leaf_(std::move(leaf)) {}

  Json by_ranks(const std::map<int, std::vector<MpiRule>>& worlds) const {
    return by_number("comm_size", worlds, &Graft::by_layout);
  }

 private:
  // Each group's rules hold for exactly its number.
  Json by_number(const char* name, const std::map<int, std::vector<MpiRule>>& groups,
                 Json (Graft::*branch)(const std::vector<MpiRule>&) const) const {
    Branches branches;
    for (const auto& [number, rules] : groups) {
      if (!groups.contains(number - 1)) branches.emplace_back(fmt::format("{}<={}", name, number - 1), own_);
      branches.emplace_back(fmt::format("{}<={}", name, number), (this->*branch)(rules));
    }
    branches.emplace_back("comm_size=any", own_);
    return first_of(branches);
  }

  // The library's own communicators, of a node or of one rank from each, may have this size in a larger job.
  Json by_layout(const std::vector<MpiRule>& rules) const {
    std::map<int, std::vector<MpiRule>> by_ranks_a_node;
    for (const MpiRule& rule : rules) {
      auto& alike = by_ranks_a_node[rule.spread().ranks_a_node()];
      if (alike.empty() || alike.front().nodes == rule.nodes) alike.push_back(rule);
    }
    const Json by_nodes = by_number("comm_avg_ppn", by_ranks_a_node, &Graft::by_arguments);
    return first_of(
        {{"comm_hierarchy=node", own_}, {"comm_hierarchy=node_roots", own_}, {"comm_hierarchy=any", by_nodes}});
  }

  // A tree can ask each of these only of some collectives.
  Json by_arguments(const std::vector<MpiRule>& rules) const {
    const std::string& collective = rules.front().collective;
    if (collective == "barrier") return leaf_(rules.front());
    Json sized = by_size(rules);
    if (collective == "alltoall") return first_of({{"is_sendbuf_inplace=yes", own_}, {"is_sendbuf_inplace=no", sized}});
    if (collective == "reduce_scatter_block")
      return first_of({{"is_commutative=no", own_}, {"is_commutative=yes", sized}});
    if (collective.ends_with("reduce")) return first_of({{"is_op_built_in=no", own_}, {"is_op_built_in=yes", sized}});
    return sized;
  }

  Json by_size(const std::vector<MpiRule>& rules) const {
    const std::string& collective = rules.front().collective;
    const bool is_total = collective == "allgather" || collective == "reduce_scatter_block";
    const std::string size = is_total ? "total_msg_size" : "avg_msg_size";
    const std::int64_t parts = is_total ? rules.front().ranks : 1;
    Branches branches;
    for (const MpiRule& rule : rules) {
      // The library reads these limits as int.
      if (rule.from * parts > INT_MAX) break;
      branches.emplace_back(fmt::format("{}<{}", size, rule.from * parts), own_);
      branches.emplace_back(fmt::format("{}<={}", size, std::min<std::int64_t>(rule.to * parts, INT_MAX)),
                            by_count(rule));
    }
    branches.emplace_back(size + "=any", own_);
    return first_of(branches);
  }

  // Some algorithms deal the elements out to the ranks, and a larger datatype has fewer of them than were measured.
  Json by_count(const MpiRule& rule) const {
    const auto power_of_two = std::bit_floor(static_cast<unsigned>(rule.ranks));
    if (!rule.collective.ends_with("reduce") || rule.from / element_bytes(rule.collective) < power_of_two)
      return leaf_(rule);
    return first_of({{"count<pow2", own_}, {"count=any", leaf_(rule)}});
  }

  Json own_;
  LeafFor leaf_;
};

// The library leaves a parameter that the file lacks uninitialised, and passes over one that it has no use for.
Json algorithm_leaf(const MpiRule& rule) {
  const CollectiveName collective{rule.collective};
  const Algorithm& algorithm = *find_algorithm(collective, rule.algorithm_name());
  Json parameters = Json::object();
  const auto add = [&](const char* name, const auto& value) {
    parameters[fmt::format("{}={}", name, value)] = Json::object();
  };
  if (!algorithm.radix_variable.empty()) {
    add("k", parameter_value(rule.algorithm, "radix", algorithm.radix_variable));
    using Stem = std::pair<const char*, const char*>;
    for (const auto& [name, stem] :
         {Stem("buffer_per_child", "TREE_BUFFER_PER_CHILD"), Stem("single_phase_recv", "RECEXCH_SINGLE_PHASE_RECV"),
          Stem("is_non_blocking", "IS_NON_BLOCKING"), Stem("recv_pre_posted", "RECV_PRE_POST")}) {
      if (const std::string variable = mpich_variable(collective, stem); has_control_variable(variable))
        add(name, control_number(variable));
    }
    if (const std::string variable = mpich_variable(collective, "TREE_TYPE"); has_control_variable(variable))
      add("tree_type", control_text(variable));
  }
  if (!algorithm.segment_variable.empty())
    add("chunk_size", parameter_value(rule.algorithm, "segment_bytes", algorithm.segment_variable));
  return first_of({{mpich_key(collective, algorithm.name), parameters}});
}

void write_tree(Json tree, const std::vector<MpiRule>& rules, bool is_for_device, const std::filesystem::path& file) {
  std::map<std::string, std::map<int, std::vector<MpiRule>>> collectives;
  for (const MpiRule& rule : rules) collectives[rule.collective][rule.ranks].push_back(rule);
  for (const auto& [name, worlds] : collectives) {
    Json& own = tree.at("collective=" + name).at("comm_type=intra");
    // No intracommunicator gets past this, and the device then hands the call on.
    const Json dead_end = first_of({{"comm_type=inter", own}});
    own = Graft(own, [&](const MpiRule& rule) {
            return is_for_device ? dead_end : algorithm_leaf(rule);
          }).by_ranks(worlds);
  }
  std::string text = dump(tree) + '\n';
  // The library maps the file and reads up to a zero byte, which a file of whole pages would not be followed by.
  if (text.size() % 2 == 0) text += '\n';
  replace_file(file, [&](std::ostream& out) { out << text; });
}

class MpichFormat final : public RuleFormat {
 public:
  // smp only hands the call on to the library's communicators for a node, which not every communicator has.
  bool allows(const std::string& /*collective*/, const Algorithm& algorithm,
              const Settings& /*parameters*/) const override {
    return algorithm.name != "smp";
  }

  // As `Graft::by_arguments` has it.
  bool governs(const std::string& collective, const CallForm& form) const override {
    if (collective == "alltoall") return form.in_place == CallForm::InPlace::no;
    return form.operand != Operand::own_composition &&
           (form.operand != Operand::own_sum || !collective.ends_with("reduce"));
  }

  bool tells_spreads() const override { return true; }

  void write(const std::vector<MpiRule>& rules, const std::filesystem::path& file) const override {
    if (has_control_variable(device_tree_variable))
      write_tree(tree_in_library("composition=MPIDI_"), rules, true, device_file(file));
    write_tree(tree_in_library("algorithm=MPIR_"), rules, false, file);
  }

  Variables variables(const std::filesystem::path& file) const override {
    Variables variables{{tree_variable, file}};
    if (has_control_variable(device_tree_variable)) variables.emplace_back(device_tree_variable, device_file(file));
    return variables;
  }

  std::vector<std::string> file_settings() const override { return {tree_variable, device_tree_variable}; }
};

}  // namespace

const RuleFormat& mpich_format() {
  static const MpichFormat format;
  return format;
}

}  // namespace teamtune
