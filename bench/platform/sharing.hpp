#pragma once

// What the ranks on one node have to share. It needs no MPI of its own, so an application's ranks can ask too.

#include <string_view>
#include <teamtune/detail/peers.hpp>
#include <vector>

namespace teamtune {

using detail::Peers;

struct Sharers {
  /// This rank among them.
  int count;
  /// How many of them have a lower rank.
  int place;
};

/// The ranks that name the same thing, on whichever node. Collective.
Sharers ranks_naming(std::string_view thing, const Peers& peers);

/// Collective.
int count_nodes(const Peers& peers);

/// The ranks on this node that name the same thing. Collective.
Sharers sharers_of(std::string_view thing, const Peers& peers);

struct CpuShare {
  /// This rank's own part of the CPUs; all that it may use when there are too few to share out.
  std::vector<int> cpus;
  /// The fewest whole CPUs that any rank has to itself, within a quota too. Zero when there are more ranks than CPUs.
  int least;
};

/// Splits each set of CPUs, in the order given, among the ranks that the launcher left sharing it. Collective.
CpuShare share_cpus(std::vector<int> cpus, const Peers& peers);

}  // namespace teamtune
