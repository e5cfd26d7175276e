#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "journal/journal_writer.hpp"
#include "measure/experiment.hpp"
#include "measure/sampling.hpp"
#include "search/search.hpp"

namespace teamtune {

struct TuningPlan {
  Effort effort;
  std::uint64_t seed = 0;
  /// Names what was asked for, so that asking again costs nothing.
  std::string request{};
  std::function<std::unique_ptr<Search>(const Space&)> make_search{};
  /// Measured and confirmed like the default, however slow it is.
  std::optional<Settings> incumbent{};
  /// What remains of this problem's budget.
  std::function<double()> seconds_left = [] { return std::numeric_limits<double>::infinity(); };
  /// Called after each new measurement, with the share of the problem that is done.
  std::function<void(const Measurement&, double)> on_measured = [](const Measurement&, double) {};
  /// From the workload's kind: what the axes mean, and a finalist as C++ to paste. Either may be empty.
  std::function<Roles(const Space&)> roles{};
  std::function<std::string(const Measurement&)> cpp{};
  /// How long the system has kept this process from running so far. Where this is given, configs that interference may
  /// have kept out of the final get a second look.
  std::function<double()> seconds_delayed{};

  double delay() const { return seconds_delayed ? seconds_delayed() : 0; }
};

/// Measures what the search asks for and the journal lacks, then confirms the finalists.
void tune_problem(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal);

// A confirmation goes on in fresh worker processes, for as long as they are worth their cost.

/// Whether another process should time the record's finalists. Without time to spare, one is wanted only where the
/// answer itself is in doubt, and not for a narrower interval.
bool wants_another_process(const ProblemRecord& record, bool has_time_to_spare);

/// Is that process, for a record whose confirmation is current. False when a finalist has failed.
bool add_this_process(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal);

}  // namespace teamtune
