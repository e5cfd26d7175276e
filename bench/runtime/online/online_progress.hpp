#pragma once

// Online searches that have not settled. They are kept in a file beside the table, so that short runs add up.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace teamtune {

struct OnlineLaunch {
  /// An index into the space.
  std::size_t config;
  /// Negative when it could not run.
  double seconds;
};

/// The search is a function of its space, its start and the times, so these bring it back to where it was.
struct OnlineProgress {
  /// A digest of the configs.
  std::string space;
  std::size_t start = 0;
  std::vector<OnlineLaunch> launches{};
};

struct OnlineProblem {
  /// Empty when nothing is to be saved.
  std::string table;
  /// The workload and problem, in words.
  std::string name;
  std::string machine;

  auto operator<=>(const OnlineProblem&) const = default;
};

struct RecalledProgress {
  OnlineProgress progress;
  /// Whether it was left by another process.
  bool is_from_file;
};

/// None unless a search of this space was left unfinished.
std::optional<RecalledProgress> recall_progress(const OnlineProblem& problem, const std::string& space);

/// Saves at most once a second. At exit it saves again, and says where each problem stands.
void note_progress(const OnlineProblem& problem, const OnlineProgress& progress, std::size_t configs);

/// For a search that has settled. Its file is needed no more once the winner is saved.
void end_progress(const OnlineProblem& problem, bool is_winner_saved);

}  // namespace teamtune
