#pragma once

// What a tool can learn of the program's Kokkos and its device.

#include <cstdint>
#include <string>

#include "platform/back_ends.hpp"

namespace teamtune::tool {

inline void (*kokkos_fence)(std::uint32_t) = nullptr;
/// Kokkos tells the tool of the tool's own fences too.
inline thread_local bool is_in_own_fence = false;

/// Waits for all the program's kernels.
inline void fence() {
  is_in_own_fence = true;
  if (kokkos_fence != nullptr) kokkos_fence(0);
  is_in_own_fence = false;
}

/// SYCL cannot be asked from here, so its devices all have one name.
std::string gpu_name(std::string_view back_end);
/// OpenMP's threads, or else the CPUs of this process.
int host_threads();

}  // namespace teamtune::tool
