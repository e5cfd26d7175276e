#pragma once

#include <cstdint>
#include <teamtune/settings.hpp>
#include <vector>

#include "journal/roles.hpp"

namespace teamtune::detail {

/// One way in which configs differ.
struct Feature {
  /// The ranks of what has no order.
  static constexpr int word = -1;
  static constexpr int absent = -2;

  /// For each config, which of the feature's values it has.
  std::vector<std::uint16_t> level;
  /// For each value, how many numbers are smaller, or one of the above.
  std::vector<int> rank;
  /// The highest rank, and at least 1.
  int steps = 1;
};

/// What the structure of a space says before anything is measured.
struct Features {
  /// The axes that vary, then quantities that follow from them.
  std::vector<Feature> all;
  std::size_t axes = 0;
  /// For each config, the log of how much slower than others it is expected to be.
  std::vector<float> handicap;
  /// The same for how much less likely it is to win, without being dearer to try.
  std::vector<float> doubt;
  /// For each config, how many sizes of its block are not those of the first config.
  std::vector<float> departures;
};

Features describe_configs(const std::vector<const Candidate*>& configs, const Roles& roles);

}  // namespace teamtune::detail
