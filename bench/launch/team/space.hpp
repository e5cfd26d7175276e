#pragma once

#include <teamtune/launch.hpp>
#include <vector>

#include "launch/kind.hpp"
#include "launch/space.hpp"

namespace teamtune {

/// The config axes of a TeamPolicy, at their defaults.
std::vector<Axis> policy_axes();

/// Whether the workload's axis of that name is ours, and not an option of its own.
bool tunes_launch_bounds(const WorkloadSpec& spec);

/// The team sizes, vector lengths and launch bounds to try.
std::vector<Axis> offered_policy_axes(const Backend& backend);

/// Finds a launch legal, or throws Skip. `config` is the one that it was built from.
Examined examine_team(const Workload& workload, const Settings& values, const Config& config, const Launch& launch,
                      const Backend& backend);

/// The configs of a workload that has the policy axes.
Space team_space(const Setup& setup, const LaunchFactory& factory, const Backend& backend);

Roles team_roles(const Backend& backend);

}  // namespace teamtune
