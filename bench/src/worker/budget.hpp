#pragma once

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <teamtune/errors.hpp>

#include "plan/options.hpp"
#include "platform/clock.hpp"

namespace teamtune {

/// Counts down the next problem's even share of the budget, with `problems_left` in this stage. A problem whose
/// share is gone still gets its default checked and timed, but only for a short while past the deadline; after
/// that this throws RunError.
inline std::function<double()> share_of_budget(const RunOptions& options, std::size_t problems_left) {
  if (options.budget_seconds == 0) return [] { return std::numeric_limits<double>::infinity(); };
  constexpr double grace_seconds = 2;
  const std::size_t problems = problems_left + options.later_problems;
  const double now = seconds_now();
  if (now > options.deadline + grace_seconds) {
    throw RunError(
        fmt::format("the budget is spent with {} problems not started; the same command goes on from here", problems));
  }
  return [end = now + ((options.deadline - now) / static_cast<double>(problems))] { return end - seconds_now(); };
}

}  // namespace teamtune
