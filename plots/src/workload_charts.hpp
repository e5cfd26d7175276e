#pragma once

// Charts across one workload's problems.

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

MaybeChart winners_by_problem(const Series& series);
MaybeChart machines_side_by_side(const WorkloadResults& workload);
MaybeChart times_by_run(const Series& series);

}  // namespace teamtune::plots
