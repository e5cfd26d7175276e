#pragma once

// A clock for calls that may take less time than two readings of the system's.

#include <cstdint>

#include "rows.hpp"

namespace teamtune::tool {

#ifdef __x86_64__

/// Only the tests' simulated clock defines this, since nothing can stand in for an instruction.
extern "C" [[gnu::weak, gnu::visibility("default")]] std::int64_t teamtune_ticks();

inline std::int64_t ticks() {
  return teamtune_ticks != nullptr ? teamtune_ticks() : static_cast<std::int64_t>(__builtin_ia32_rdtsc());
}

/// Takes a fifth of a millisecond, and is right to about a part in a thousand.
inline double measure_tick_seconds() {
  struct Moment {
    std::int64_t ticks;
    double time;
  };
  // The narrowest of a few tries, as an interruption may come between the two clocks.
  const auto moment = [] {
    Moment best{};
    for (std::int64_t narrowest = INT64_MAX, tries = 0; tries < 5; ++tries) {
      const Moment own{.ticks = ticks(), .time = now()};
      if (const std::int64_t width = ticks() - own.ticks; width < narrowest) {
        narrowest = width;
        best = own;
      }
    }
    return best;
  };
  const Moment start = moment();
  while (now() - start.time < 2e-4) {
  }
  const Moment end = moment();
  return (end.time - start.time) / static_cast<double>(end.ticks - start.ticks);
}

#else

inline std::int64_t ticks() { return static_cast<std::int64_t>(1e9 * now()); }

inline double measure_tick_seconds() { return 1e-9; }

#endif

}  // namespace teamtune::tool
