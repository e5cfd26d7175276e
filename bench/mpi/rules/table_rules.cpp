#include "mpi/rules/table_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "mpi/control_variables.hpp"
#include "mpi/rules/candidates.hpp"
#include "mpi/rules/faults.hpp"
#include "mpi/rules/proof.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/node/private_folder.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// It is written last, and so says that the rest is there.
constexpr const char* proven_file = "proven.json";

// By the key of a `layout_variable`. Ranks cannot all tell how many nodes there are, only whether there are several.
std::map<int, std::vector<MpiRule>> by_kind_of_job(const std::vector<MpiRule>& rules) {
  std::map<int, std::vector<MpiRule>> groups;
  for (const MpiRule& rule : rules) {
    auto& group = groups[rule.nodes == 1 ? 0 : rule.ranks];
    if (group.empty() || group.front().nodes == rule.nodes) group.push_back(rule);
  }
  return groups;
}

std::string file_for(int kind_of_job) { return fmt::format("rules-{}", kind_of_job); }

void require_free_rule_settings() {
  const auto settings = rule_format().file_settings();
  if (!has_control_variable(settings.front()))
    throw InputError(mpi_library() + " reads neither MPICH's rules nor Open MPI's");
  for (const std::string& setting : settings) {
    if (has_control_variable(setting) && !control_text(setting).empty())
      throw InputError(fmt::format("{} names a file of rules already, which ours would replace; unset it", setting));
  }
}

}  // namespace

TableRules::TableRules(const std::filesystem::path& table_path, const std::vector<TableRow>& table) {
  require_free_rule_settings();
  candidates_ = candidates_in(table, notes_);
  std::string conditions = mpi_library() + mpi_library_path() + cpu_model() + environment_facts(true).key();
  conditions += fmt::format(" forms {} ", forms_version);
  for (const MpiRule& winner : winners_among(candidates_)) conditions += to_text(winner);
  const auto path = std::filesystem::absolute(table_path);
  folder_ = (std::filesystem::is_directory(path) ? path : path.parent_path()) / "mpi-rules" / digest(conditions);
}

std::set<int> TableRules::ranks_with_winners() const {
  std::set<int> worlds;
  for (const MpiRule& candidate : candidates_) {
    if (!candidate.algorithm.empty()) worlds.insert(candidate.ranks);
  }
  return worlds;
}

bool TableRules::has_several_nodes() const {
  return std::ranges::any_of(candidates_, [](const MpiRule& rule) { return rule.nodes > 1; });
}

std::vector<MpiRule> TableRules::prove(const std::vector<std::string>& launcher,
                                       const std::filesystem::path& scratch_parent, bool is_for_one_size) {
  std::vector<MpiRule> rules;
  std::string misfit;
  for (const int ranks : ranks_with_winners()) {
    const PrivateFolder scratch(scratch_parent, ".rules-");
    Prober prober(launcher, ranks, scratch.path(), is_for_one_size);
    std::vector<MpiRule> candidates = candidates_;
    const RankSpread tuned = std::ranges::find(candidates, ranks, &MpiRule::ranks)->spread();
    const RankSpread spread = prober.spread();
    std::erase_if(candidates,
                  [&](const MpiRule& candidate) { return candidate.ranks != ranks || candidate.spread() != spread; });
    if (candidates.empty()) {
      misfit = fmt::format("they were tuned with {}, and the launcher starts {}", tuned.text(), spread.text());
      notes_.insert("some entries are passed over: " + misfit);
      continue;
    }
    fmt::print(stderr, "teamtune: finding and checking the MPI rules for {}\n", spread.text());
    spreads_.insert(spread);
    std::vector<MpiRule> pieces = pieces_for(candidates, prober);
    while (strike_out(candidates, faults_in(pieces, prober), notes_)) pieces = pieces_for(candidates, prober);
    std::ranges::move(proven(pieces, prober, notes_), std::back_inserter(rules));
  }
  if (spreads_.empty() && !misfit.empty())
    throw InputError("no rules can be made: " + misfit + "; give the --launcher that they were tuned with");
  return joined(rules);
}

std::vector<MpiRule> TableRules::kept_rules() const {
  const std::filesystem::path file = folder_ / proven_file;
  if (!std::filesystem::exists(file)) return {};
  return in_file(file.string(), [&] { return parse_json(read_file(file)).get<std::vector<MpiRule>>(); });
}

void TableRules::keep(std::vector<MpiRule> rules) const {
  std::filesystem::create_directories(folder_);
  std::ranges::copy_if(kept_rules(), std::back_inserter(rules),
                       [&](const MpiRule& rule) { return !spreads_.contains(rule.spread()); });
  rules = joined(rules);
  // A program that was started with earlier ones may not have read them yet, so no file is ever removed.
  if (rule_format().tells_spreads()) {
    rule_format().write(rules, folder_ / "rules");
  } else {
    for (const auto& [kind, group] : by_kind_of_job(rules)) rule_format().write(group, folder_ / file_for(kind));
  }
  replace_file(folder_ / "summary.txt", [&](std::ostream& out) { out << describe_rules(rules); });
  replace_file(folder_ / proven_file, [&](std::ostream& out) { out << dump(rules); });
}

std::optional<Delivery> TableRules::kept() const {
  if (!std::filesystem::exists(folder_ / proven_file)) return std::nullopt;
  Delivery delivery;
  for (const auto& [kind, group] : by_kind_of_job(kept_rules())) {
    const std::filesystem::path file = folder_ / (rule_format().tells_spreads() ? "rules" : file_for(kind));
    if (!std::filesystem::exists(file)) return std::nullopt;
    delivery.variables = variables_that_load(file);
    // A file that tells spreads apart is for every job. This variable then serves only to warn of a job that it misses.
    std::pair<std::string, std::string> own("TEAMTUNE_RULES_FIT", "1");
    if (!rule_format().tells_spreads()) {
      own = rule_format().variables(file).back();
      std::erase(delivery.variables, own);
    }
    delivery.rules.add(view::layout_variable, fmt::format("{} {}={}", kind, own.first, own.second));
  }
  return delivery;
}

Variables variables_that_load(const std::filesystem::path& file) {
  Variables variables = rule_format().variables(std::filesystem::absolute(file));
  variables.emplace_back("TEAMTUNE_MPI_RULES", "1");
  return variables;
}

std::string describe_rules(const std::vector<MpiRule>& rules) {
  std::string text;
  for (const MpiRule& rule : rules) text += fmt::format("{:5.2f}x  {}\n", rule.gain, to_text(rule));
  return text;
}

}  // namespace teamtune
