#pragma once

// The search for the first slow commit, by gates between pairs of commits.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace teamtune {

/// What one gate is to find out.
struct GateQuestion {
  std::array<std::string, 2> commits;
  double threshold = 0;
  /// None for all.
  std::vector<std::string> rows{};
};

struct BisectPlan {
  std::string good;
  std::string bad;
  double threshold = 0;
  /// Commits from the first to the second, each a parent of the next.
  std::function<std::vector<std::string>(const std::string&, const std::string&)> line;
  /// For a commit and one of its parents: each other parent, after the commit at which it parted from that one.
  std::function<std::vector<std::array<std::string, 2>>(const std::string&, const std::string&)> merged_branches;
  /// Throws InputError when a commit does not build or run.
  std::function<Comparison(const GateQuestion&)> gate;
  std::function<void(const std::string& commit, const std::string& why)> on_skip;
};

struct SlowCommit {
  std::string commit;
  /// Its parent, unless that was skipped.
  std::string before;
  /// Those between the two.
  std::vector<std::string> skipped;
  /// Of the two, in a gate that the search did not go by.
  Comparison comparison;
  std::optional<ComparedRow> loss;
  /// It is slower than `before` by the threshold, or by most of the loss that was looked for.
  bool is_large = false;
  /// The merge that brought it in, if any.
  std::string merge{};

  /// Where it came into the line from the good commit to the bad one.
  const std::string& on_line() const { return merge.empty() ? commit : merge; }
  bool is_confirmed() const { return is_large || (loss && loss->interval && loss->interval->low > 1); }
};

/// A slow commit, and the later one that has made up for it.
struct UndoneLoss {
  std::string slow_commit;
  std::string mended_by;
  /// If not, the program is still slower there than at the good commit.
  bool is_whole = false;
};

struct Bisection {
  Comparison ends;
  /// None when the ends do not differ.
  std::optional<ComparedRow> loss{};
  /// From the oldest on. There is at least one if there is a loss.
  std::vector<SlowCommit> steps{};
  /// From the last of those to the bad commit.
  std::optional<ComparedRow> later_loss{};
  /// From the good commit to the first of those, where no commit could be blamed for it.
  std::optional<ComparedRow> earlier_loss{};
  std::vector<UndoneLoss> undone{};

  bool has_several_steps() const;
  /// 0 with a sure answer, 1 when the ends do not differ, and otherwise 3.
  int status() const;
};

/// Throws InputError when the ends cannot be compared.
Bisection bisect(const BisectPlan& plan);

}  // namespace teamtune
