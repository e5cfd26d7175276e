#pragma once

// Counts the ways in which each kernel is launched: by its site's description, and by what it takes of a GPU.

#include <optional>
#include <string_view>

#include "platform/process/next_launch.hpp"
#include "timed.hpp"

namespace teamtune::tool {

using Announced = std::optional<counters::NextLaunch>;

/// As counters::AnnounceLaunch.
const counters::NextLaunch* announce_launch(const counters::NextLaunch* launch);
/// What a site has said of the kernel that now begins, if any has.
Announced take_announced(std::string_view name);

/// For before and after a launch on a device. The second may ask the GPU's runtime, and so must not be timed.
void forget_gpu_launch();
counters::GpuUse take_gpu_use();

/// The caller holds `timed_mutex`.
void count_launch(Timed& kernel, const Announced& announced, const counters::GpuUse& use = {});

}  // namespace teamtune::tool
