#pragma once

// The program's Kokkos, as far as it has one.

#include <string>
#include <teamtune/detail/backend.hpp>
#include <vector>

namespace teamtune {

const detail::BackendCalls& kokkos();

/// Keeps Kokkos initialised.
class Runtime {
 public:
  /// Zero threads leaves their number to Kokkos.
  explicit Runtime(std::vector<std::string> kokkos_flags, int threads = 0);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime() { kokkos().stop(); }
};

/// Before Kokkos runs, as in an application that only exchanges, this has one thread and no GPU.
const Backend& backend();

/// Needs no Runtime.
inline std::string backend_name() { return backend().name; }

inline void fence() { kokkos().fence(); }

/// Aborts when an earlier fault has left the GPU unusable.
void require_healthy_device();

/// Calls `step` once on each host thread, with the thread's number.
inline void on_each_host_thread(const std::function<void(int)>& step) { kokkos().on_each_host_thread(step); }

/// The CPUs that OpenMP binds its threads to; empty when it binds none. Needs no Runtime.
std::vector<int> openmp_cpus();

}  // namespace teamtune
