#pragma once

#include <teamtune/settings.hpp>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// The winners of the three nearest other problems of this workload on this machine, nearest first.
std::vector<Settings> neighbours_winners(const Journal& journal, const ProblemId& id);

}  // namespace teamtune
