#pragma once

// Short names for the Kokkos types that workloads use, and the differences between Kokkos versions.

#include <Kokkos_Core.hpp>
#include <string>

static_assert(KOKKOS_VERSION >= 30400, "teamtune needs Kokkos 3.4 or later");

namespace teamtune {

using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using Member = Kokkos::TeamPolicy<>::member_type;

template <class Data>
using ScratchView = Kokkos::View<Data, Kokkos::LayoutRight, ExecutionSpace::scratch_memory_space,
                                 Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

inline constexpr bool on_gpu =
    !static_cast<bool>(Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible);

/// std::min for kernels; Kokkos::min arrived only in 3.7.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION constexpr Number smaller(Number a, Number b) {
  return b < a ? b : a;
}

/// How many pieces of `size` cover `count` items.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION constexpr Integer pieces(Integer count, int size) {
  return (count + size - 1) / size;
}

/// Call this last in a kernel that wrote to scratch. On a GPU, Kokkos hands a team's level 1 scratch to the next
/// team without a fence, so a late write of the first can land on the second's data.
KOKKOS_FORCEINLINE_FUNCTION void leave_scratch(int level) {
  if (on_gpu && level == 1) Kokkos::memory_fence();
}

/// A View whose contents are about to be written, and so need no zeroing.
template <class View, class... Extents>
View uninitialized(const std::string& label, Extents... extents) {
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), static_cast<std::size_t>(extents)...);
}

/// The View's contents where a reference computation can read them.
template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

namespace detail {

#ifdef KOKKOS_ENABLE_SYCL
inline constexpr bool heeds_launch_bounds = false;
#else
inline constexpr bool heeds_launch_bounds = on_gpu;
#endif

/// The host's memory that a GPU's kernels can read.
#if KOKKOS_VERSION >= 40000 && defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_SYCL)
using PinnedSpace = Kokkos::Experimental::SYCLSharedUSMSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

}  // namespace detail
}  // namespace teamtune
