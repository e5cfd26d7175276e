#pragma once

#include "runtime/measure/request.hpp"
#include "support/json.hpp"

namespace teamtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, command, workloads, axes, out, seed, timeout_seconds, quick, cold_cache,
                                   dry_run, retry_failed, kokkos_flags, ranks, launcher, shard, budget_seconds,
                                   random_search, table, challengers, threshold, gated, filter, skipped_launches,
                                   tolerance, profile, any_team_shape, bitwise)

/// Throws InputError unless all its text is UTF-8.
template <class Document>
std::string dump_plan(const Document& plan) {
  try {
    return plan.dump();
  } catch (const Json::type_error&) {
    throw InputError("an argument or a value in the config file is not UTF-8 text");
  }
}

}  // namespace teamtune
