#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <teamtune/records.hpp>
#include <vector>

#include "journal/journal.hpp"
#include "measure/finalist_times.hpp"
#include "measure/statistics.hpp"

namespace teamtune {

/// What a confirmation shows. Indices are into it.
struct Verdict {
  std::size_t best = 0;
  /// The other finalists that were not shown to be slower than the fastest.
  std::vector<std::size_t> ties;
  /// None when the default is not a correct config.
  std::optional<std::size_t> default_index;
  /// Default time over best time; exactly 1 when the default is kept.
  std::optional<Ratio> speedup;
  Finding finding = Finding::default_fails;
  /// When undecided: the fastest finalist that may beat the default.
  std::optional<std::size_t> contender{};
};

/// Keeps the default unless a finalist really beats it. Of tied winners, it takes the one with the least to spare.
Verdict decide(const ProblemRecord& record);

/// What the other finalists are to one of them.
struct Challenge {
  Finding finding = Finding::no_gain;
  /// The fastest that really beats it; or else the fastest that may.
  std::optional<std::size_t> rival{};
};
Challenge challenge_to(std::size_t baseline, const FinalistTimes& times, double margin = tie_margin);

/// None when the config is no finalist.
std::optional<std::size_t> finalist_index(const Confirmation& confirmation, const Settings& config);

struct BreakEven {
  /// Infinite when it is not really faster.
  double repeats;
  /// With infinite repeats: whether the samples were too noisy to show that.
  bool is_undecided;
};

/// For a finalist that keeps its requests: after how many repeats it has paid for its set-up, against the fastest
/// finalist that keeps none. None for any other finalist, or with no rival.
/// `repeats_counted` is the problem's `repeats`, whose share of the set-up is in the samples; zero without one.
std::optional<BreakEven> break_even(const Confirmation& confirmation, std::size_t index, double repeats_counted);

}  // namespace teamtune
