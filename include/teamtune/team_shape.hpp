#pragma once

#include <cstddef>
#include <teamtune/settings.hpp>

namespace teamtune {

/// The arguments of a TeamPolicy.
struct TeamShape {
  static constexpr int automatic = 0;
  static constexpr int no_scratch = -1;

  int team_size = automatic;
  int vector_length = automatic;
  int scratch_level = no_scratch;
  std::size_t scratch_per_team = 0;
  std::size_t scratch_per_thread = 0;
  /// Gives the same bytes at the other level too.
  bool has_both_levels = false;
  /// More bytes for each team at level 0, whatever `scratch_level` is.
  std::size_t fixed_scratch = 0;
  std::size_t fixed_scratch_per_thread = 0;
  int league_size = 0;

  /// All that a team of this many threads gets at a level.
  std::size_t scratch_at(int level, int threads) const {
    const bool is_chosen = level == scratch_level || has_both_levels;
    return (is_chosen ? scratch_per_team + (threads * scratch_per_thread) : 0) +
           (level == 0 ? fixed_scratch + (threads * fixed_scratch_per_thread) : 0);
  }
};

/// The team size, vector length and scratch level that a config names; AUTO and none where it names nothing.
TeamShape shape_of(const Settings& config);

}  // namespace teamtune
