#pragma once

#include <teamtune/records.hpp>

#include "journal/journal.hpp"
#include "mpi/placement.hpp"
#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"

namespace teamtune {

/// This hardware, build and method. Kokkos must be initialised. `placement` is null without MPI.
Machine describe_machine(const Plan& plan, const Assignment& assignment, const Placement* placement);

}  // namespace teamtune
