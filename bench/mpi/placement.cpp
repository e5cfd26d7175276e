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
constexpr std::string_view model_answer = "its model: ";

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
  placement.nodes = count_nodes(world());
  return placement;
}

int ranks_on_gpu(const std::string& gpu_id) {
  const int sharers = sharers_of(gpu_id, world()).count;
  return world().largest(gpu_id.empty() ? 1 : sharers);
}

WorkersGpu gpu_for_workers(std::vector<std::string> kokkos_flags, const Placement& placement) {
  if (world().size() == 1 || runs_on_host(backend_name())) return {};
  kokkos_flags.insert(kokkos_flags.begin(), {own_executable(), name_gpu_flag});
  Transcript transcript;
  run_process(kokkos_flags, placement.cpus, {.quiet = true, .transcript = &transcript});
  WorkersGpu gpu;
  transcript.for_each_line([&](std::string_view line) {
    if (line.starts_with(gpu_answer)) gpu.id = line.substr(gpu_answer.size());
    if (line.starts_with(model_answer)) gpu.model = line.substr(model_answer.size());
  });
  return gpu;
}

void name_gpu(const std::vector<std::string>& kokkos_flags) {
  const Runtime runtime(kokkos_flags);
  fmt::print("{}{}\n{}{}\n", gpu_answer, backend().gpu_id, model_answer, backend().gpu);
}

}  // namespace teamtune
