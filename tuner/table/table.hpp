#pragma once

#include <iosfwd>
#include <optional>
#include <teamtune/records.hpp>
#include <vector>

#include "journal/journal.hpp"
#include "measure/statistics.hpp"
#include "measure/verdict.hpp"

namespace teamtune {

/// A finalist as the confirmation measured it.
struct Timed {
  Settings config;
  double seconds = 0;
  Settings facts;
  /// For an MPI variant that keeps its requests; infinite for never.
  std::optional<double> break_even{};
  /// Whether an infinite break-even only means that the times were too noisy to tell.
  bool break_even_is_undecided = false;
};

/// A finalist that did not win, and what it would gain.
struct Rival {
  Settings config;
  Ratio speedup;
  /// What the user must do to let it win, if anything.
  std::string needs{};
};

/// The answer for one problem on one machine.
struct Entry {
  ProblemId id;
  Machine machine;
  Work work;
  Timed best;
  std::vector<Timed> ties{};
  /// For a workload whose configs fall into groups, every finalist.
  std::vector<Timed> variants{};
  Settings default_config;
  /// Both are none when the default is not a correct config.
  std::optional<double> default_seconds{};
  std::optional<Ratio> speedup;
  std::size_t rounds = 0;
  Finding finding = Finding::default_fails;
  /// It may be faster than the default, though the times are too noisy to tell.
  std::optional<Rival> contender{};
  /// The worker processes that the times come from. An interval covers the differences between them from three on.
  std::size_t processes = 1;
  /// Whether other work on the machine disturbed the finalists.
  bool was_busy = false;
  /// It really beats the best, but is not allowed to win.
  std::optional<Rival> withheld{};
  /// The winner, when the default has taken its place.
  std::optional<LeftOut> left_out{};
  /// See `Roles::form_axis`.
  std::optional<Timed> fallback{};

  /// The fewest repeats after which some persistent variant has paid for its set-up.
  std::optional<double> break_even() const;
  /// Whether none is known to pay, though one may.
  bool break_even_is_undecided() const;
  bool is_undecided() const { return finding == Finding::undecided || break_even_is_undecided(); }
};

/// None until the problem has a confirmed, correct config.
std::optional<Entry> make_entry(const Machine& machine, const ProblemRecord& record);
/// The same for a journal's record, which knows whether its search ran to the end and its winner was proved.
std::optional<Entry> make_entry(const Journal& journal, const ProblemRecord& record);

/// As a StoredEntry has it.
Json encode(const Entry& entry);

/// Adds a winner of online tuning to a table file, which need not exist, in place of any earlier one for that problem
/// and device. Throws when the file is not a table.
void add_online_entry(const std::filesystem::path& path, const Entry& entry);

/// Writes table.json.
void write_table(std::ostream& out, const Journal& journal);

}  // namespace teamtune
