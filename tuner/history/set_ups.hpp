#pragma once

// Which launches of a history can be compared.

#include <array>
#include <string>
#include <vector>

#include "history/commit_order.hpp"

namespace teamtune {

/// A machine with one compiler, and all else that its launches record.
struct SetUp {
  /// The user's, if any.
  std::string machine_name;
  Settings facts;
  std::size_t first_commit = 0;
  std::size_t last_commit = 0;
  /// When its first launch of that commit was added.
  std::string last_added{};
  /// What tells it from the others. Empty when there are none, and it has no name.
  std::string label{};
};

struct SetUps {
  /// In the order of their first commits.
  std::vector<SetUp> all;
  /// For each launch of each commit.
  std::vector<std::vector<std::size_t>> numbers;
};

/// A host's name or a command is a fact only if it lasts. So runners that get a new name for each job count as one.
SetUps set_ups_of(const OrderedLaunches& ordered);

/// Each fact in which they differ, with its two values.
std::vector<std::array<std::string, 3>> differences(const Settings& before, const Settings& after);

}  // namespace teamtune
