#include "platform/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <teamtune/errors.hpp>

namespace teamtune {
namespace {

constinit std::atomic<const detail::BackendCalls*> connected_backend = nullptr;

}  // namespace

bool detail::connect(const BackendCalls& calls) {
  const BackendCalls* none = nullptr;
  connected_backend.compare_exchange_strong(none, &calls);
  return true;
}

const detail::BackendCalls& kokkos() {
  if (const detail::BackendCalls* calls = connected_backend) return *calls;
  static const auto* const none = new detail::BackendCalls;
  return *none;
}

Runtime::Runtime(std::vector<std::string> kokkos_flags, int threads) {
  if (threads > 0) {
    kokkos_flags.insert(kokkos_flags.begin(), "--kokkos-num-threads=" + std::to_string(threads));
    // Old Kokkos refuses a flag that differs from this.
    ::unsetenv("KOKKOS_NUM_THREADS");
  }
  // Says what is already so, which spares the user four lines a rank from old Kokkos. We have our own warning.
  if (openmp_cpus().empty()) ::setenv("OMP_PROC_BIND", "false", 0);
  if (const std::string unknown = kokkos().start(kokkos_flags); !unknown.empty())
    throw InputError("this Kokkos does not take " + unknown);
}

const Backend& backend() {
  static std::atomic<bool> is_known = false;
  if (!is_known && !kokkos().is_running()) {
    static const auto& unstarted = *new Backend(kokkos().describe());
    return unstarted;
  }
  static const auto& known = *new Backend(kokkos().describe());
  if (!is_known) is_known = true;
  return known;
}

void require_healthy_device() {
  try {
    fence();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    std::abort();
  }
}

std::vector<int> openmp_cpus() {
  std::vector<int> cpus = kokkos().openmp_places();
  std::ranges::sort(cpus);
  cpus.erase(std::ranges::unique(cpus).begin(), cpus.end());
  return cpus;
}

}  // namespace teamtune
