#pragma once

#include <vector>

#include "output/profile/counts.hpp"

namespace teamtune {

/// Sets the `late_seconds` of each call.
///
/// The rank that comes last to a call waits for nobody, so the shortest time that any rank spent in that call shows
/// what the call costs. This needs no common clock, and adds no communication to the program. Where in doubt, time
/// counts as cost, so that "tuning can gain at most this" stays true.
void find_time_for_late_ranks(std::vector<Counted>& rows);

}  // namespace teamtune
