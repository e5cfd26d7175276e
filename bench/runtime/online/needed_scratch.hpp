#pragma once

// For an online tuner without a scratch axis. A launch that declares scratch then needs it, at a level unknown to us.

#include <teamtune/launch.hpp>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

/// Skips a config that gives such a launch no scratch, and gives level 1 along with level 0. It refers to `factory`.
LaunchFactory with_needed_scratch(const LaunchFactory& factory);

/// The scratch axis for such a factory. It starts with the first level at which the default config is legal.
std::vector<Value> needed_scratch_levels(const LaunchFactory& factory, Settings default_config);

}  // namespace teamtune
