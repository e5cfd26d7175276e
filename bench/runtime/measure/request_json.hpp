#pragma once

#include "runtime/measure/request.hpp"
#include "support/json.hpp"

namespace teamtune {

TEAMTUNE_JSON_FIELDS(ProblemId, machine, workload, problem)
TEAMTUNE_JSON_FIELDS(Shard, index, count)
TEAMTUNE_JSON_FIELDS(Request, command, workloads, axes, out, seed, timeout_seconds, quick, cold_cache, dry_run,
                     retry_failed, kokkos_flags, ranks, launcher, shard, budget_seconds, random_search, table,
                     challengers, threshold, gated, filter, skipped_launches, tolerance, profile, any_team_shape,
                     simd_safe, bitwise)

/// Throws InputError unless all its text is UTF-8.
inline std::string dump_plan(const Json& plan) {
  return dump_strictly(plan, "an argument or a value in the config file");
}

}  // namespace teamtune
