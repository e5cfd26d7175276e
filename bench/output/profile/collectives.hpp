#pragma once

// The collectives that a profiled program calls, as problems of the built-in workloads.

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace teamtune {

struct ProfiledCall {
  /// As in MPI_Allreduce.
  std::string name;
  std::int64_t bytes;
  std::int64_t ranks;
  /// Those that tuning could gain.
  double seconds;
};

struct ProfiledCollective {
  std::string workload;
  std::int64_t ranks;
  /// Those that took the most time. Empty for a workload without sizes.
  std::set<std::int64_t> sizes{};
  double seconds = 0;
};

/// The one that took the most time comes first.
std::vector<ProfiledCollective> collectives_among(std::vector<ProfiledCall> calls);

/// From profile.json, or the folder that has it. Throws InputError, also when there is none.
std::vector<ProfiledCollective> read_profiled_collectives(std::filesystem::path path);

}  // namespace teamtune
