#include "mpi/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mpi/world.hpp"
#include "platform/back_ends.hpp"
#include "platform/host.hpp"
#include "platform/process/process.hpp"
#include "platform/process/topology.hpp"
#include "platform/runtime.hpp"
#include "platform/sharing.hpp"

namespace teamtune {
namespace {

constexpr std::string_view gpu_answer = "teamtune's GPU: ";

}  // namespace

Placement place_ranks() {
  const Sharers node = sharers_of("node", world());
  const CpuShare share = share_cpus(by_core(usable_cpus()), world());
  Placement placement{.cpus = share.cpus,
                      .ranks_on_node = node.count,
                      .oversubscribed = share.least == 0,
                      .cpus_per_rank = std::max(1, share.least)};
  run_on(placement.cpus);
  world().yield_while_waiting(placement.oversubscribed);
  const int is_first = node.place == 0 ? 1 : 0;
  check_mpi(MPI_Allreduce(&is_first, &placement.nodes, 1, MPI_INT, MPI_SUM, world().comm()));
  return placement;
}

int ranks_on_gpu(const std::string& gpu_id) {
  const int sharers = sharers_of(gpu_id, world()).count;
  return world().largest(gpu_id.empty() ? 1 : sharers);
}

std::string gpu_id_for_workers(std::vector<std::string> kokkos_flags, const Placement& placement) {
  if (placement.ranks_on_node == 1 || runs_on_host(backend_name())) return {};
  kokkos_flags.insert(kokkos_flags.begin(), {own_executable(), name_gpu_flag});
  Transcript transcript;
  run_process(kokkos_flags, placement.cpus, {.quiet = true, .transcript = &transcript});
  std::string id;
  transcript.for_each_line([&](std::string_view line) {
    if (line.starts_with(gpu_answer)) id = line.substr(gpu_answer.size());
  });
  return id;
}

void name_gpu(const std::vector<std::string>& kokkos_flags) {
  const Runtime runtime(kokkos_flags);
  fmt::print("{}{}\n", gpu_answer, backend().gpu_id);
}

}  // namespace teamtune
