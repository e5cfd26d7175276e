#include "platform/placement.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <bitset>

#include "platform/host.hpp"
#include "platform/topology.hpp"
#include "platform/world.hpp"

namespace teamtune {
namespace {

// By name, since a library built without shared memory puts each rank alone in MPI_COMM_TYPE_SHARED.
MPI_Comm split_by_node() {
  using Name = std::array<char, MPI_MAX_PROCESSOR_NAME>;
  Name mine{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(mine.data(), &length));
  std::vector<Name> all(world().size());
  check_mpi(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, world().comm()));
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(world().comm(), static_cast<int>(std::ranges::find(all, mine) - all.begin()), 0, &node));
  return node;
}

}  // namespace

Placement place_ranks() {
  const Communicator node(split_by_node());
  Placement placement{.cpus = by_core(usable_cpus())};
  int local_rank = 0;
  check_mpi(MPI_Comm_rank(node.get(), &local_rank));
  check_mpi(MPI_Comm_size(node.get(), &placement.ranks_on_node));

  using CpuSet = std::bitset<CPU_SETSIZE>;
  CpuSet mine;
  for (const int cpu : placement.cpus) mine.set(cpu);
  std::vector<CpuSet> all(placement.ranks_on_node);
  check_mpi(MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, node.get()));
  const auto sharers = std::ranges::count(all, mine);
  const auto share = std::ssize(placement.cpus) / sharers;
  if (share > 0) {
    const auto first = placement.cpus.begin() + (share * std::count(all.begin(), all.begin() + local_rank, mine));
    placement.cpus = std::vector<int>(first, first + share);
    run_on(placement.cpus);
  }

  const auto least_share = static_cast<int>(-world().largest(-share));
  placement.oversubscribed = least_share == 0;
  placement.cpus_per_rank = std::max(1, least_share);
  world().yield_while_waiting(placement.oversubscribed);
  const int is_first = local_rank == 0 ? 1 : 0;
  check_mpi(MPI_Allreduce(&is_first, &placement.nodes, 1, MPI_INT, MPI_SUM, world().comm()));
  return placement;
}

}  // namespace teamtune
