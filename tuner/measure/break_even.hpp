#pragma once

#include <cstddef>
#include <optional>
#include <teamtune/records.hpp>

namespace teamtune {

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
