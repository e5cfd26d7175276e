#pragma once

// The steps and drifts in the times of a suite's benchmarks, on one machine.

#include <cstddef>
#include <teamtune/settings.hpp>
#include <vector>

#include "history/ramp.hpp"

namespace teamtune {

/// With fewer, a benchmark is not tested.
inline constexpr std::size_t fewest_commits = 4;

/// All the launches of one benchmark at one commit.
struct CommitTime {
  /// Its place in the history.
  std::size_t commit = 0;
  /// The median of the launches.
  double seconds = 0;
  std::size_t launches = 1;
  /// The mean over the launches.
  double repetition_variance = 0;
  double kernel_launches = 0;
  Settings details{};
};

/// Positions are those in the benchmark's own times.
struct Change {
  bool is_drift = false;
  /// The first position after a step, or of a drift.
  std::size_t first = 0;
  /// It has not begun at `good`, and is over at `bad`. Noise can leave room between those of a step too.
  std::size_t good = 0;
  std::size_t bad = 0;
  /// The time after over the time before, with its 95% interval.
  Ratio ratio{};
  double seconds_before = 0;
};

struct Course {
  std::vector<Change> changes;
  /// The fitted seconds at each position.
  std::vector<double> levels;
  /// Rises with too few commits on one side to be steps. Their ratios have no interval.
  std::vector<Change> unconfirmed;
};

/// One course for each benchmark, whose times must be in the order of their commits. Changes up to `threshold` count
/// only as parts of a drift. `risk` is for each benchmark.
std::vector<Course> find_changes(const std::vector<std::span<const CommitTime>>& suite, double threshold, double risk);

}  // namespace teamtune
