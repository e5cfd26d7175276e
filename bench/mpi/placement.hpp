#pragma once

#include <string>
#include <vector>

namespace teamtune {

/// Where this rank runs.
struct Placement {
  /// Its own share of the CPUs; all that it may use when there are too few to share out.
  std::vector<int> cpus;
  int nodes = 1;
  int ranks_on_node = 1;
  /// True on every rank when any node has more ranks than CPUs, or than its quota pays for.
  bool oversubscribed = false;
  /// The fewest CPUs that any rank has to itself, and at least 1.
  int cpus_per_rank = 1;
};

/// Splits each set of CPUs among the ranks that the launcher left sharing it, and moves this rank onto its part.
/// Collective.
Placement place_ranks();

/// The most ranks that use any one GPU, given this rank's. Collective.
int ranks_on_gpu(const std::string& gpu_id);

struct WorkersGpu {
  std::string id;
  std::string model;
};

/// The one that this rank's workers will get, where there are other ranks. A process of its own finds that out, since a
/// rank that held the GPU could keep its workers off it.
WorkersGpu gpu_for_workers(std::vector<std::string> kokkos_flags, const Placement& placement);
/// What that process is started with, and what it does.
inline constexpr const char* name_gpu_flag = "--name-gpu";
void name_gpu(const std::vector<std::string>& kokkos_flags);

}  // namespace teamtune
