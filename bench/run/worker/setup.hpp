#pragma once

#include <functional>

#include "run/plan/plan.hpp"

namespace teamtune {

/// The job's config axes, with what this back end offers. Kokkos must be initialised, here and below.
std::vector<Axis> axes_here(const Job& job);

/// Throws InputError for a space past the limits or a problem too large for memory.
void check_plan(const Plan& plan, int ranks_sharing_memory);

/// Runs the workload's function, which hands `use` the experiment. Throws Skip when that function fails.
/// For a workload that needs MPI every rank calls this, and all get the same outcome.
void with_experiment(const Request& request, const Job& job, const Settings& problem,
                     const std::function<void(Experiment&, Setup&)>& use);

}  // namespace teamtune
