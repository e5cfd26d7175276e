#pragma once

#include <string>
#include <teamtune/journal_writer.hpp>
#include <vector>

#include "plan/options.hpp"
#include "platform/placement.hpp"

namespace teamtune {

/// A worker adds this to its exit status, to tell an orderly failure from a workload that calls exit().
inline constexpr int worker_status_offset = 100;

/// Starts workers for the stage, through `launcher` if there is one, until one finishes or gives up, and blames a
/// config for each that dies. Returns an exit status.
int supervise_stage(RunOptions options, const std::vector<std::string>& launcher, const std::vector<int>& cpus,
                    JournalWriter& journal);

/// On every rank: supervises this rank's share of the team problems on its own CPUs. Returns the worst exit status.
int supervise_share(RunOptions options, const Placement& placement);

/// The body of a worker process. Returns an exit status.
int run_worker(RunOptions options);

}  // namespace teamtune
