#pragma once

#include "runtime/measure/request.hpp"
#include "support/json.hpp"

/// As NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE, whose other type of JSON would have the whole library compiled a second time.
#define TEAMTUNE_JSON_FIELDS(Type, ...)                                        \
  inline void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  inline void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {  \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }

namespace teamtune {

inline void to_json(Json& json, const Settings& settings) { json = encode(settings); }
inline void from_json(const Json& json, Settings& settings) { settings = decode_settings(json); }

TEAMTUNE_JSON_FIELDS(Shard, index, count)
TEAMTUNE_JSON_FIELDS(Request, command, workloads, axes, out, seed, timeout_seconds, quick, cold_cache, dry_run,
                     retry_failed, kokkos_flags, ranks, launcher, shard, budget_seconds, random_search, table,
                     challengers, threshold, gated, filter, skipped_launches, tolerance, profile, any_team_shape,
                     bitwise)

/// Throws InputError unless all its text is UTF-8.
inline std::string dump_plan(const Json& plan) {
  return dump_strictly(plan, "an argument or a value in the config file");
}

}  // namespace teamtune
