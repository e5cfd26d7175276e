#pragma once

// A first process searches. Fresh ones then time the finalists again, for as long as that is wanted.

#include <functional>

#include "platform/clock.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// How long past its budget a command may go on, to give what it has begun an answer.
inline constexpr double budget_grace_seconds = 2;

inline bool is_past(const Request& request, double end) { return request.budget_seconds > 0 && seconds_now() > end; }

struct Pass {
  int number = 0;
  /// When its part of the budget ends, in seconds of the system clock.
  double end = 0;
  /// Whether narrower intervals are worth another process.
  bool has_time_to_spare = false;
};

struct Passes {
  /// Whether they have a budget, and when that ends.
  bool is_limited;
  double end;
  /// What a pass takes that measures nothing.
  double idle_seconds = 0;
  /// Returns the seconds that it took. Those of the first decide how much time there is to spare.
  std::function<double(const Pass&)> run;
  /// Asked before each but the first.
  std::function<bool(const Pass&)> is_wanted;
};

/// The latest time at which a pass may start.
inline double last_start(double end, double idle_seconds) { return end - (1.2 * idle_seconds); }

void run_passes(const Passes& passes);

}  // namespace teamtune
