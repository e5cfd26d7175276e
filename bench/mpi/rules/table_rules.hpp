#pragma once

#include <filesystem>
#include <optional>
#include <teamtune/lookup.hpp>

#include "mpi/rules/format.hpp"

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

  /// Launches ranks, which must see `scratch_parent`. Returns the rules that are right and win, joined.
  std::vector<MpiRule> prove(const std::vector<std::string>& launcher, const std::filesystem::path& scratch_parent);

  const std::filesystem::path& folder() const { return folder_; }
  void keep(const std::vector<MpiRule>& rules) const;
  /// None unless these winners have been proven on this CPU and with these settings. Empty when no rule was left.
  std::optional<Variables> kept() const;

 private:
  std::set<int> ranks_with_winners() const;

  RuleNotes notes_;
  std::vector<MpiRule> candidates_;
  std::filesystem::path folder_;
};

/// The environment that loads a file of rules, in teamtune's own `mpi_variant` too.
Variables variables_that_load(const std::filesystem::path& file);

/// A line for each rule, with its gain.
std::string describe_rules(const std::vector<MpiRule>& rules);

}  // namespace teamtune
