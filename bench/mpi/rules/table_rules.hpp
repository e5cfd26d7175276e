#pragma once

#include <filesystem>
#include <optional>
#include <teamtune/lookup.hpp>

#include "mpi/rules/format.hpp"
#include "platform/process/tools.hpp"

namespace teamtune {

/// The rules that a table gives for this MPI library. Once proven, they are kept in a folder beside the table.
class TableRules {
 public:
  /// Throws InputError for a library that takes no rules, or one that has been given some already.
  TableRules(const std::filesystem::path& table_path, const std::vector<TableRow>& table);

  /// Whether the table has a collective on this library at all, and whether any has a winner to make a rule of.
  bool has_entries() const { return !candidates_.empty(); }
  bool has_candidates() const { return !ranks_with_winners().empty(); }
  const RuleNotes& notes() const { return notes_; }
  bool has_several_nodes() const;

  /// Launches ranks, which must see `scratch_parent`. Returns the rules that are right and win, joined. Throws
  /// InputError when the launcher spreads no world as it was tuned. With `is_for_one_size`, it need start only one of
  /// their sizes.
  std::vector<MpiRule> prove(const std::vector<std::string>& launcher, const std::filesystem::path& scratch_parent,
                             bool is_for_one_size = false);
  /// Those that `prove` has tried.
  const std::set<RankSpread>& spreads() const { return spreads_; }

  const std::filesystem::path& folder() const { return folder_; }
  /// What is kept for other spreads stays.
  void keep(std::vector<MpiRule> rules) const;
  /// None unless these winners have been proven on this CPU and with these settings. Empty when no rule was left.
  std::optional<Delivery> kept() const;

 private:
  std::set<int> ranks_with_winners() const;
  std::vector<MpiRule> kept_rules() const;

  std::set<RankSpread> spreads_;
  RuleNotes notes_;
  std::vector<MpiRule> candidates_;
  std::filesystem::path folder_;
};

/// The environment that loads a file of rules, in teamtune's own `mpi_variant` too.
Variables variables_that_load(const std::filesystem::path& file);

/// A line for each rule, with its gain.
std::string describe_rules(const std::vector<MpiRule>& rules);

}  // namespace teamtune
