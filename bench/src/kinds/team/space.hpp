#pragma once

#include <teamtune/experiment.hpp>
#include <teamtune/launch.hpp>
#include <teamtune/workload.hpp>
#include <vector>

#include "platform/runtime.hpp"

namespace teamtune {

/// The config axes that every team workload has, at their defaults.
std::vector<Axis> policy_axes();

/// The workload's config axes, with the back end's team sizes and vector lengths and then the user's replacements.
std::vector<Axis> config_axes(const Workload& workload, const std::vector<Axis>& replaced, const Backend& backend);

/// Builds what a config would run and returns what is known of it, or throws Skip.
using Examine = std::function<Settings(const Settings&, const Config&)>;

/// The default, then every combination of the config axes that differs in effect, each legal or with a reason.
Space build_space(const Setup& setup, const Backend& backend, const Examine& examine);

}  // namespace teamtune
