#pragma once

// What a container or a batch system allows this process, under version 1 or 2 of control groups.

#include <limits>
#include <string>

namespace teamtune {

/// The bytes left under the tightest memory limit; infinite without one. Cached files count as free.
double cgroup_headroom();

struct CpuQuota {
  /// The time that may be used, in whole CPUs.
  double cpus = std::numeric_limits<double>::infinity();
  /// The same for all processes on a node that draw on this quota.
  std::string group;
};

/// The tightest one.
CpuQuota cpu_quota();

}  // namespace teamtune
