#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "platform/clock.hpp"
#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"

namespace teamtune {

/// When a stage that starts now has had its problems' even share of the budget.
inline double end_of_stage(const Plan& stage, const Assignment& assignment) {
  const auto problems = static_cast<double>(std::max<std::size_t>(1, stage.problems()));
  const double now = seconds_now();
  return now + ((assignment.deadline - now) * problems / (problems + static_cast<double>(assignment.later_problems)));
}

/// When the next problem's even share of its pass ends, with `problems_left` in that. A problem whose share is gone
/// still gets its default checked and timed, but only for a short while past the deadline; after that this throws
/// RunError.
inline double end_of_share(const Request& request, const Assignment& assignment, std::size_t problems_left) {
  if (is_past(request, assignment.deadline + budget_grace_seconds)) {
    throw RunError(fmt::format("the budget is spent with {} problems not started; the same command goes on from here",
                               problems_left + assignment.later_problems));
  }
  const double now = seconds_now();
  return now + ((assignment.pass.end - now) / static_cast<double>(problems_left));
}

}  // namespace teamtune
