#pragma once

#include <filesystem>
#include <teamtune/records.hpp>

#include "journal/journal.hpp"
#include "mpi/placement.hpp"
#include "run/plan/plan.hpp"
#include "run/worker/assignment.hpp"

namespace teamtune {

/// This hardware, build and method. Kokkos must be initialised. `placement` is null without MPI.
Machine describe_machine(const Plan& plan, const Assignment& assignment, const Placement* placement);

/// A folder under teamtune-results named for the build, CPU and method, so that a rerun finds its own journal.
/// `application` stands for the one that measures in place of this program.
std::filesystem::path default_folder(const Request& request, const std::string& application = {});

}  // namespace teamtune
