#include "mpi/rules/table_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "journal/environment.hpp"
#include "mpi/control_variables.hpp"
#include "mpi/rules/candidates.hpp"
#include "mpi/rules/faults.hpp"
#include "mpi/rules/proof.hpp"
#include "mpi/world.hpp"
#include "platform/host.hpp"
#include "platform/process/private_folder.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// The summary is written last, and so says that the rest is there.
constexpr const char* kept_summary = "summary.txt";
constexpr const char* kept_rules = "rules";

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

std::vector<MpiRule> TableRules::prove(const std::vector<std::string>& launcher,
                                       const std::filesystem::path& scratch_parent) {
  std::vector<MpiRule> rules;
  for (const int ranks : ranks_with_winners()) {
    fmt::print(stderr, "teamtune: finding and checking the MPI rules for {} ranks\n", ranks);
    const PrivateFolder scratch(scratch_parent, ".rules-");
    Prober prober(launcher, ranks, scratch.path());
    std::vector<MpiRule> candidates = candidates_;
    std::erase_if(candidates, [&](const MpiRule& candidate) { return candidate.ranks != ranks; });
    std::vector<MpiRule> pieces = pieces_for(candidates, prober);
    while (strike_out(candidates, faults_in(pieces, prober), notes_)) pieces = pieces_for(candidates, prober);
    std::ranges::move(proven(pieces, prober, notes_), std::back_inserter(rules));
  }
  return joined(rules);
}

void TableRules::keep(const std::vector<MpiRule>& rules) const {
  std::filesystem::create_directories(folder_);
  // A program that was started with earlier ones may not have read them yet, so the file is never removed.
  rule_format().write(rules, folder_ / kept_rules);
  replace_file(folder_ / kept_summary, [&](std::ostream& out) { out << describe_rules(rules); });
}

std::optional<Variables> TableRules::kept() const {
  if (!std::filesystem::exists(folder_ / kept_summary) || !std::filesystem::exists(folder_ / kept_rules))
    return std::nullopt;
  return std::filesystem::is_empty(folder_ / kept_summary) ? Variables() : variables_that_load(folder_ / kept_rules);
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
