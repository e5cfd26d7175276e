#pragma once

#include "plan/options.hpp"
#include "platform/placement.hpp"

namespace teamtune {

// A worker measures what the plan asks for and the journal lacks. Progress goes to `progress`; under a supervisor
// that is stdout, which leaves stderr to the last words of a config that crashes.

void measure_team_stage(const RunOptions& options, std::FILE* progress);

/// Every rank calls this, and all throw the same.
void measure_mpi_stage(RunOptions options, const Placement& placement, std::FILE* progress);

}  // namespace teamtune
