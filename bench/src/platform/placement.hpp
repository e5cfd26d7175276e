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
  /// True on every rank when any node has more ranks than CPUs.
  bool oversubscribed = false;
  /// The fewest CPUs that any rank has to itself, and at least 1.
  int cpus_per_rank = 1;
};

/// Splits each set of CPUs among the ranks that the launcher left sharing it, and moves this rank onto its part.
/// Collective.
Placement place_ranks();

}  // namespace teamtune
