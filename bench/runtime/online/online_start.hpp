#pragma once

// Where an online search begins: from the table, and from what earlier runs have left.

#include <teamtune/online.hpp>

#include "measure/experiment.hpp"
#include "runtime/online/online_progress.hpp"

namespace teamtune {

struct OnlineStart {
  OnlineProgress progress;
  /// Whether the table has this very problem, with `progress.start` as its winner.
  bool is_settled = false;
  bool is_from_file = false;
};

OnlineStart find_start(const OnlineProblem& identity, const std::string& workload, const Settings& problem,
                       const Space& space);

/// Collective. Gives every rank what rank 0 has, while the others pass an empty start.
void share_start(OnlineStart& start, const Ranks& ranks);

}  // namespace teamtune
