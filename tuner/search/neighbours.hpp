#pragma once

#include <optional>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// How far apart two problems are, with sizes on a log scale. None when they differ in a word or in their axes.
std::optional<double> problem_distance(const Settings& a, const Settings& b);

/// The winners of the three nearest other problems of this workload on this machine, nearest first.
std::vector<Settings> neighbours_winners(const Journal& journal, const ProblemId& id);

}  // namespace teamtune
