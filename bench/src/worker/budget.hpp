#pragma once

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <teamtune/errors.hpp>

#include "plan/request.hpp"
#include "platform/clock.hpp"
#include "worker/assignment.hpp"

namespace teamtune {

/// Counts down the next problem's even share of the budget, with `problems_left` in this stage. A problem whose
/// share is gone still gets its default checked and timed, but only for a short while past the deadline; after
/// that this throws RunError.
inline std::function<double()> share_of_budget(const Request& request, const Assignment& assignment,
                                               std::size_t problems_left) {
  if (request.budget_seconds == 0) return [] { return std::numeric_limits<double>::infinity(); };
  constexpr double grace_seconds = 2;
  const std::size_t problems = problems_left + assignment.later_problems;
  const double now = seconds_now();
  if (now > assignment.deadline + grace_seconds) {
    throw RunError(
        fmt::format("the budget is spent with {} problems not started; the same command goes on from here", problems));
  }
  return [end = now + ((assignment.deadline - now) / static_cast<double>(problems))] { return end - seconds_now(); };
}

}  // namespace teamtune
