#pragma once

// The rows of a profiled program, be it from profile.json or from a gate's own launch.

#include <string>
#include <string_view>
#include <vector>

#include "compare/launch_results.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

inline constexpr const char* profile_format = "teamtune-profile";
inline constexpr std::size_t most_profile_bytes = 64U << 20U;
inline constexpr const char* wall_row = "(wall time)";
inline constexpr const char* all_calls_row = "(all MPI calls)";

/// A part of a program that was launched so often. It is minor if it has too little of `whole_seconds`.
Observation part_row(std::string name, Subject subject, double seconds, double launches, double whole_seconds);

/// Adds the row for all kernels or all MPI calls, if there are any.
void add_sum_row(std::vector<Observation>& rows, Subject of_what, double seconds);

/// Checks its size, format and version. Throws InputError.
Json parse_profile(std::string_view text);

/// The kernels come first, in the order of their first launches where the file has that. Throws InputError.
LaunchResults decode_profile(std::string_view text);

}  // namespace teamtune
