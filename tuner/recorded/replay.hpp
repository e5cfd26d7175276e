#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "recorded/recording.hpp"

namespace teamtune {

/// Some launches of the config at this place in the recording.
struct Visit {
  std::size_t index;
  std::int64_t launches;
};

struct Replay {
  std::uint64_t seed = 0;
  /// The place of the config that won; none when no correct config was tried.
  std::optional<std::size_t> pick;
  /// The search, in order, warm-up launches included. A config that was measured again is there twice.
  std::vector<Visit> trace;
  /// What the confirmation then spent on each finalist.
  std::vector<Visit> confirmation;
};

/// Runs `tune`'s search, sampling and confirmation on recorded times, for `evaluations` configs or until none is left.
/// With `earlier`, the search starts from the problems there, and this one joins them as the replay has measured it.
Replay replay(const Recording& recording, std::size_t evaluations, std::uint64_t seed, bool at_random,
              std::deque<ProblemRecord>* earlier = nullptr);

}  // namespace teamtune
