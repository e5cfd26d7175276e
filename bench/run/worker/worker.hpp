#pragma once

#include "mpi/placement.hpp"
#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"

namespace teamtune {

// A worker measures what the plan asks for and the journal lacks. Progress goes to `progress`; under a supervisor
// that is stdout, which leaves stderr to the last words of a config that crashes.

void measure_alone(const Plan& plan, const Assignment& assignment, std::FILE* progress);

/// Every rank calls this, and all throw the same.
void measure_together(const Plan& plan, Assignment assignment, const Placement& placement, std::FILE* progress);

}  // namespace teamtune
