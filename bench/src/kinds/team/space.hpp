#pragma once

#include <teamtune/launch.hpp>
#include <vector>

#include "kinds/kind.hpp"
#include "kinds/space.hpp"

namespace teamtune {

/// The config axes of a TeamPolicy, at their defaults.
std::vector<Axis> policy_axes();

/// The team sizes and vector lengths to try.
std::vector<Axis> offered_policy_axes(const Backend& backend);

/// Finds a launch legal, or throws Skip. `config` is the one that it was built from.
Examined examine_team(const Workload& workload, const Settings& values, const Config& config, const Launch& launch,
                      const Backend& backend);

/// The configs of a workload that has the policy axes.
Space team_space(const Setup& setup, const LaunchFactory& factory, const Backend& backend);

Roles team_roles(const Backend& backend);

}  // namespace teamtune
