#pragma once

#include <functional>
#include <string>
#include <vector>

#include "history/stored_launch.hpp"

namespace teamtune {

/// What git knows. Without a repository, it is empty.
struct Ancestry {
  /// Of every commit, with children before their parents.
  std::vector<std::string> hashes;
  /// The first parents that lead to a commit, and then itself.
  std::function<std::vector<Commit>(const std::string&)> line_to;
  /// The hash of the line's end, if there is one.
  std::string tip;
  /// Whether the user asked for it. If not, and it has no launches, the line with most of them is taken.
  bool is_tip_chosen = false;
};

struct OrderedLaunches {
  /// From the oldest on.
  std::vector<Commit> commits;
  /// Those of each commit.
  std::vector<std::vector<StoredLaunch>> launches;
  /// Commits that are not on the line.
  std::size_t left_out = 0;
};

/// Commits of the line are in its order. Those that git does not know are put among them by their dates.
OrderedLaunches in_commit_order(std::vector<StoredLaunch> launches, const Ancestry& ancestry);

}  // namespace teamtune
