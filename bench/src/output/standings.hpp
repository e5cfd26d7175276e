#pragma once

#include <teamtune/journal.hpp>

#include "plan/plan.hpp"

namespace teamtune {

/// What `check` found. Prints a line for each problem, and returns 1 when one is stale, 3 when one could not be
/// judged, and otherwise 0.
int print_standings(const Plan& plan, const Journal& journal);

}  // namespace teamtune
