#pragma once

#include "run/options.hpp"
#include "run/plan.hpp"

namespace teamtune {

/// A worker adds this to its exit status, to tell an orderly failure from a workload that calls exit().
inline constexpr int worker_status_offset = 100;

/// Measures what the plan asks for and the journal lacks. Progress goes to stdout, which leaves stderr to the
/// last words of a config that crashes.
void run_worker(const RunOptions& options);

/// Prints each problem with its count of legal and skipped configs. It sets problems up but launches nothing.
void run_dry(const RunOptions& options, const Plan& plan);

}  // namespace teamtune
