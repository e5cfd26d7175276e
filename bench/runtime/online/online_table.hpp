#pragma once

// What an online tuner takes from its table, and adds to it.

#include "measure/experiment.hpp"
#include "table/table.hpp"

namespace teamtune {

Machine online_machine();

struct OnlineStart {
  /// An index into the space: the winner of the nearest entry, or else the default.
  std::size_t config = 0;
  /// Whether that entry is for this very problem, and was verified.
  bool is_settled = false;
};

OnlineStart find_start(const std::string& table, const ProblemId& id, const Space& space);

/// Throws when the file is not a table.
void save_winner(const std::string& table, Entry entry, int checked_launches);

}  // namespace teamtune
