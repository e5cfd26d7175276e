// The dynamic rules of Open MPI's tuned component. A line holds from its size up to the next line's, and algorithm 0
// is the library's own choice. The component never takes an intercommunicator.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "mpi/exchange/algorithm.hpp"
#include "mpi/rules/format.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// Allgather is missing. In place, the library takes its size from the send arguments that it should ignore, so the
// ranks would pick different algorithms.
const std::map<std::string, int>& collective_ids() {
  static const std::map<std::string, int> ids{{"allreduce", 2}, {"alltoall", 3}, {"barrier", 6},
                                              {"bcast", 7},     {"reduce", 11},  {"reduce_scatter_block", 13}};
  return ids;
}

// By the size at which each starts: the algorithm, its fan-out and its segment size.
using SizeLines = std::map<std::int64_t, std::string>;
constexpr const char* own_choice = "0 0 0";

void add_lines(const MpiRule& rule, SizeLines& lines) {
  const Algorithm& algorithm = *find_algorithm({rule.collective}, rule.algorithm_name());
  const bool counts_all_parts = rule.collective == "alltoall" || rule.collective == "reduce_scatter_block";
  const std::int64_t parts = counts_all_parts ? rule.ranks : 1;
  lines[rule.from * parts] =
      fmt::format("{} {} {} # {}", algorithm.number, parameter_value(rule.algorithm, "radix", algorithm.radix_variable),
                  parameter_value(rule.algorithm, "segment_bytes", algorithm.segment_variable), algorithm.name);
  lines.try_emplace((rule.to * parts) + 1, own_choice);
}

class OpenMpiFormat final : public RuleFormat {
 public:
  // A rule cannot ask about the operation or the datatype. So it must be right for an operation that does not commute,
  // and for a broadcast whose ranks give one message in different datatypes, which segments would cut differently.
  bool allows(const std::string& collective, const Algorithm& algorithm, const Settings& parameters) const override {
    static const std::map<std::string, std::vector<std::string>> only{
        {"allreduce", {"basic_linear", "nonoverlapping", "recursive_doubling", "rabenseifner"}},
        {"reduce", {"linear", "in-order_binary", "rabenseifner"}},
        {"bcast", {"basic_linear", "chain", "pipeline", "binary_tree", "binomial", "knomial"}}};
    if (!collective_ids().contains(collective)) return false;
    if (only.contains(collective) && std::ranges::count(only.at(collective), algorithm.name) == 0) return false;
    return collective != "bcast" || parameter_value(parameters, "segment_bytes", algorithm.segment_variable) == 0;
  }

  bool governs(const std::string& /*collective*/, const CallForm& /*form*/) const override { return true; }

  bool tells_spreads() const override { return false; }

  void write(const std::vector<MpiRule>& rules, const std::filesystem::path& file) const override {
    std::map<std::string, std::map<int, SizeLines>> collectives;
    for (const MpiRule& rule : rules) {
      auto& worlds = collectives[rule.collective];
      for (const int ranks : {1, rule.ranks, rule.ranks + 1}) worlds.try_emplace(ranks, SizeLines{{0, own_choice}});
      add_lines(rule, worlds.at(rule.ranks));
    }
    replace_file(file, [&](std::ostream& out) {
      out << collectives.size() << " # collectives\n";
      for (const auto& [name, worlds] : collectives) {
        out << fmt::format("{} # {}\n{} # numbers of ranks\n", collective_ids().at(name), name, worlds.size());
        for (const auto& [ranks, lines] : worlds) {
          out << fmt::format("{} # ranks and more\n{} # sizes\n", ranks, lines.size());
          for (const auto& [bytes, line] : lines) out << bytes << ' ' << line << '\n';
        }
      }
    });
  }

  Variables variables(const std::filesystem::path& file) const override {
    return {{open_mpi_rules_switch, "1"}, {"OMPI_MCA_" + file_settings().front(), file}};
  }

  std::vector<std::string> file_settings() const override { return {"coll_tuned_dynamic_rules_filename"}; }
};

}  // namespace

const RuleFormat& open_mpi_format() {
  static const OpenMpiFormat format;
  return format;
}

}  // namespace teamtune
