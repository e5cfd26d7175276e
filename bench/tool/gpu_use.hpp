#pragma once

// What the preloaded library of gpu/ tells the Kokkos tool.

#include "platform/process/counters.hpp"

namespace teamtune::tool {

/// Forgets the last kernel that this thread has launched on a GPU. Unless `use` is null, it first fills that in, if
/// there was such a kernel.
using TakeGpuLaunch = void(counters::GpuUse* use);
inline constexpr const char* take_gpu_launch_symbol = "teamtune_take_gpu_launch";

}  // namespace teamtune::tool
