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

const RuleFormat& format_of_library() {
  for (const RuleFormat* format : {&mpich_format(), &open_mpi_format()}) {
    const auto settings = format->file_settings();
    if (!has_control_variable(settings.front())) continue;
    for (const std::string& setting : settings) {
      if (has_control_variable(setting) && !ControlVariable(setting).text().empty())
        throw InputError(fmt::format("{} names a file of rules already, which ours would replace; unset it", setting));
    }
    return *format;
  }
  throw InputError(mpi_library() + " reads neither MPICH's rules nor Open MPI's");
}

std::vector<MpiRule> pieces_for(std::vector<MpiRule> winners, Prober& prober) {
  prefer_all_rounders(winners, prober);
  // A size of the table is a piece too, which may win where those on either side of it do not.
  std::vector<MpiRule> pieces;
  std::ranges::copy_if(winners, std::back_inserter(pieces),
                       [](const MpiRule& rule) { return !rule.algorithm.empty(); });
  for (const MpiRule& range : widened(winners, prober)) std::ranges::move(pieces_of(range), std::back_inserter(pieces));
  for (MpiRule& piece : pieces) piece.nodes = prober.nodes();
  return pieces;
}

}  // namespace

TableRules::TableRules(const std::filesystem::path& table_path, const std::vector<TableRow>& table)
    : format_(format_of_library()), winners_(winners_in(table, format_, notes_)) {
  std::string conditions = mpi_library() + mpi_library_path() + cpu_model() + environment_facts(true).key();
  conditions += fmt::format(" forms {} ", forms_version);
  for (const MpiRule& winner : winners_) conditions += to_text(winner);
  const auto path = std::filesystem::absolute(table_path);
  folder_ = (std::filesystem::is_directory(path) ? path : path.parent_path()) / "mpi-rules" / digest(conditions);
}

bool TableRules::has_candidates() const {
  return !std::ranges::all_of(winners_, [](const MpiRule& winner) { return winner.algorithm.empty(); });
}

std::vector<MpiRule> TableRules::prove(const std::vector<std::string>& launcher,
                                       const std::filesystem::path& scratch_parent) {
  std::set<int> worlds;
  for (const MpiRule& winner : winners_) {
    if (!winner.algorithm.empty()) worlds.insert(winner.ranks);
  }
  std::vector<MpiRule> rules;
  for (const int ranks : worlds) {
    fmt::print(stderr, "teamtune: finding and checking the MPI rules for {} ranks\n", ranks);
    const PrivateFolder scratch(scratch_parent, ".rules-");
    Prober prober(launcher, ranks, scratch.path());
    std::vector<MpiRule> winners = winners_;
    std::erase_if(winners, [&](const MpiRule& winner) { return winner.ranks != ranks; });
    std::vector<MpiRule> pieces;
    std::vector<MpiRule> faulty;
    do {
      for (const MpiRule& rule : faulty) strike_out(winners, rule);
      pieces = pieces_for(winners, prober);
      faulty = faulty_rules(pieces, format_, prober, notes_);
    } while (!faulty.empty());
    std::ranges::move(proven(pieces, format_, prober, notes_), std::back_inserter(rules));
  }
  return joined(rules);
}

Variables TableRules::variables(const std::filesystem::path& file) const {
  Variables variables = format_.variables(std::filesystem::absolute(file));
  variables.emplace_back("TEAMTUNE_MPI_RULES", "1");
  return variables;
}

Variables TableRules::write(const std::vector<MpiRule>& rules, const std::filesystem::path& file) const {
  format_.write(rules, file);
  return variables(file);
}

void TableRules::keep(const std::vector<MpiRule>& rules) const {
  std::filesystem::create_directories(folder_);
  // A program that was started with earlier ones may not have read them yet, so the file is never removed.
  write(rules, folder_ / kept_rules);
  replace_file(folder_ / kept_summary, [&](std::ostream& out) { out << describe_rules(rules); });
}

std::optional<Variables> TableRules::kept() const {
  if (!std::filesystem::exists(folder_ / kept_summary) || !std::filesystem::exists(folder_ / kept_rules))
    return std::nullopt;
  return std::filesystem::is_empty(folder_ / kept_summary) ? Variables() : variables(folder_ / kept_rules);
}

std::string describe_rules(const std::vector<MpiRule>& rules) {
  std::string text;
  for (const MpiRule& rule : rules) text += fmt::format("{:5.2f}x  {}\n", rule.gain, to_text(rule));
  return text;
}

}  // namespace teamtune
