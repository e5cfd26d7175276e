#pragma once

#include <functional>

#include "plan/options.hpp"
#include "plan/plan.hpp"

namespace teamtune {

/// Throws InputError for a space past the limits or a problem too large for memory. Kokkos must be initialised.
void check_plan(const Plan& plan, int ranks_on_node);

/// Runs the workload's function, which hands `use` the experiment. Throws Skip when that function fails.
/// For an MPI workload every rank calls this, and all get the same outcome.
void with_experiment(const RunOptions& options, const Job& job, const Settings& problem,
                     const std::function<void(Experiment&)>& use);

/// Prints each problem with its count of configs. It sets team problems up, but launches nothing.
void run_dry(const RunOptions& options, const Plan& plan);

}  // namespace teamtune
