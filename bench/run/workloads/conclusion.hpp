#pragma once

#include "run/plan/plan.hpp"
#include "run/supervisor/open_run.hpp"

namespace teamtune {

/// What the journal has on the plan's problems, for the machines that the latest command ran on.
std::vector<const ProblemRecord*> planned_records(const Plan& plan, const Journal& journal);

/// Prints what the command has found for the plan's problems.
Conclusion print_plan_summary(const Plan& plan, const Journal& journal);

}  // namespace teamtune
