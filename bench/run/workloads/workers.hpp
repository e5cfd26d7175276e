#pragma once

#include <string>
#include <vector>

#include "journal/journal_writer.hpp"
#include "run/worker/assignment.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// A worker adds this to its exit status, to tell an orderly failure from a workload that calls exit().
inline constexpr int worker_status_offset = 100;

/// Starts workers on the plan in the assignment's folder, through `launcher` if there is one, until one finishes.
/// Counts them in the assignment. Throws what `OpenRun::attempt` catches.
void run_workers(const Request& request, Assignment& assignment, const std::vector<std::string>& launcher,
                 const std::vector<int>& cpus, JournalWriter& journal);

}  // namespace teamtune
