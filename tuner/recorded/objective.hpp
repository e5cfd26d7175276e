#pragma once

#include <optional>

#include "recorded/recording.hpp"

namespace teamtune {

inline bool is_time(const Objective& objective) { return objective.name == "time" && !objective.is_maximized; }

/// What a list of T4 results was tuned for; time when they do not say. Throws InputError when that is several things,
/// or one that could be better high or low.
Objective objective_of(const Json& results);

/// What ranks each config, the least first: its samples, or one value in proportion to its score. Empty for one that
/// failed.
std::vector<std::vector<double>> costs_of(const Recording& recording);

}  // namespace teamtune
