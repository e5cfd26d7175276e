#pragma once

#include <deque>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// An earlier problem whose times may say something about this one's.
struct Precedent {
  const ProblemRecord* record;
  /// From 0 to 1.
  double likeness;
};

/// The confirmed problems that are most like `own`, the likest first. They are on its machine, and of its workload or
/// its kind. Only the latest few hundred are looked at, so the cost does not grow with the journal.
std::vector<Precedent> precedents_for(const ProblemRecord& own, const std::deque<ProblemRecord>& problems);

}  // namespace teamtune
