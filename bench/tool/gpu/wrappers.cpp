// Stands before the calls that launch a kernel on a GPU. Only there are the kernel and its block size known for sure,
// since Kokkos and a table each have a say in them.

#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "gpu_use.hpp"
#include "runtime.hpp"
#include "support/per_thread.hpp"

namespace teamtune::tool {
namespace {

// The kernel, the threads of a block, and its shared memory.
using Launched = std::tuple<const void*, int, std::size_t>;

struct Launches {
  std::unordered_map<const void*, GpuRuntime> by_caller;
  std::map<Launched, counters::GpuUse> uses;
  Launched last;
  /// Null when there is no last launch.
  const GpuRuntime* last_runtime = nullptr;
};

int pass_on(const void* caller, const char* name, const void* kernel, Dim3 grid, Dim3 block, void** arguments,
            std::size_t shared_bytes, void* stream) {
  constexpr int unknown_error = 999;
  auto& launches = of_this_thread<Launches>();
  const GpuRuntime& runtime = launches.by_caller.try_emplace(caller, caller, name).first->second;
  if (runtime.launch() == nullptr) return unknown_error;
  const int status = runtime.launch()(kernel, grid, block, arguments, shared_bytes, stream);
  launches.last = {kernel, static_cast<int>(block.x * block.y * block.z), shared_bytes};
  launches.last_runtime = status == 0 ? &runtime : nullptr;
  return status;
}

}  // namespace

#define TEAMTUNE_WRAP_LAUNCH(name)                                                                                \
  int name(const void* kernel, Dim3 grid, Dim3 block, void** arguments, std::size_t shared_bytes, void* stream) { \
    return pass_on(__builtin_return_address(0), #name, kernel, grid, block, arguments, shared_bytes, stream);     \
  }

extern "C" {

// From CUDA 13 on, <<<>>> calls those with underscores. The endings are for a default stream of each thread.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
TEAMTUNE_WRAP_LAUNCH(cudaLaunchKernel)
TEAMTUNE_WRAP_LAUNCH(cudaLaunchKernel_ptsz)
TEAMTUNE_WRAP_LAUNCH(__cudaLaunchKernel)
TEAMTUNE_WRAP_LAUNCH(__cudaLaunchKernel_ptsz)
TEAMTUNE_WRAP_LAUNCH(hipLaunchKernel)
TEAMTUNE_WRAP_LAUNCH(hipLaunchKernel_spt)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

void teamtune_take_gpu_launch(counters::GpuUse* use) {
  auto& launches = of_this_thread<Launches>();
  const GpuRuntime* const runtime = std::exchange(launches.last_runtime, nullptr);
  if (runtime == nullptr || use == nullptr) return;
  const auto [known, is_new] = launches.uses.try_emplace(launches.last);
  const auto& [kernel, block_threads, shared_bytes] = launches.last;
  if (is_new) known->second = runtime->use_of(kernel, block_threads, shared_bytes);
  *use = known->second;
}

}  // extern "C"

}  // namespace teamtune::tool
