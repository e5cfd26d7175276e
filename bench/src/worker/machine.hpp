#pragma once

#include <filesystem>
#include <teamtune/journal.hpp>
#include <teamtune/records.hpp>

#include "plan/plan.hpp"
#include "platform/placement.hpp"
#include "worker/assignment.hpp"

namespace teamtune {

/// This hardware, build and method. Kokkos must be initialised. `placement` is null without MPI.
Machine describe_machine(const Plan& plan, const Assignment& assignment, const Placement* placement);

/// Throws InputError, naming the difference, when the journal holds measurements that this machine's cannot join.
void require_same_machine(const Journal& journal, const Machine& machine, const std::filesystem::path& folder);

/// A folder under teamtune-results named for the build, CPU and method, so that a rerun finds its own journal.
std::filesystem::path default_folder(const Request& request);

}  // namespace teamtune
