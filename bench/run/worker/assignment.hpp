#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <teamtune/errors.hpp>

#include "platform/clock.hpp"
#include "run/plan/plan.hpp"
#include "run/supervisor/passes.hpp"
#include "runtime/measure/folder_files.hpp"

namespace teamtune {

/// How a worker runs the problems that it is given.
enum class Stage : std::uint8_t {
  /// In one process, without MPI.
  alone,
  /// Dealt out to MPI ranks, each of which supervises a worker of its own.
  spread,
  /// On all ranks together.
  together,
};

/// What a supervisor tells a worker besides the plan.
struct Assignment {
  /// Holds the plan and the journal.
  std::filesystem::path folder;
  Stage stage = Stage::alone;
  /// The ranks that the launcher must start; zero for whatever it gives.
  int ranks = 0;
  /// The request's, for use before the plan can be had.
  double timeout_seconds = 0;
  /// When the budget ends, in seconds of the system clock, and how many problems later stages have.
  double deadline = 0;
  std::size_t later_problems = 0;
  Pass pass{};
  /// Those of any pass.
  int earlier_workers = 0;
  bool terminal = false;
  /// False for ranks that the user's own launcher started, which nobody restarts.
  bool is_supervised = true;
  /// Whether this is one rank's part of a spread stage.
  bool is_share = false;
  /// The most that use any one.
  int ranks_on_gpu = 1;
  bool oversubscribed = false;
  /// From `once_file`, for a worker that inherits it.
  int once_file = -1;
};

/// As one argument of a command line.
std::string pack(const Assignment& assignment);
Assignment unpack_assignment(const std::string& text);

/// Rank 0 adds these marks to the done marker, since a launcher's exit status proves neither.
inline constexpr char world_started = 's';
inline constexpr char work_done = 'd';
/// When a stage that starts now has had its problems' even share of the budget.
inline double end_of_stage(const Plan& stage, const Assignment& assignment) {
  const auto problems = static_cast<double>(std::max<std::size_t>(1, stage.problems()));
  const double now = seconds_now();
  return now + ((assignment.deadline - now) * problems / (problems + static_cast<double>(assignment.later_problems)));
}

/// When the next problem's even share of its pass ends, with `problems_left` in that. A problem whose share is gone
/// still gets its default checked and timed, but only for a short while past the deadline; after that this throws
/// RunError.
inline double end_of_share(const Request& request, const Assignment& assignment, std::size_t problems_left) {
  if (is_past(request, assignment.deadline + budget_grace_seconds)) {
    throw RunError(fmt::format("the budget is spent with {} problems not started; the same command goes on from here",
                               problems_left + assignment.later_problems));
  }
  const double now = seconds_now();
  return now + ((assignment.pass.end - now) / static_cast<double>(problems_left));
}

}  // namespace teamtune
