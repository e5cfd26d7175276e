#pragma once

// Whether a shape that was tuned under other conditions still gives a CPU's threads their work.

#include <algorithm>

#include "platform/runtime.hpp"

namespace teamtune {

/// For work that is dealt out in so many chunks or tiles, where the caller's policy has `own_pieces`.
inline bool has_too_few_pieces(double pieces, double own_pieces, const Backend& backend) {
  // With this many, the threads that get one piece less wait for a 16th of the time.
  constexpr double pieces_a_thread = 16;
  return backend.is_host() && backend.concurrency > 1 &&
         pieces < std::min(own_pieces, pieces_a_thread * backend.concurrency);
}

}  // namespace teamtune
