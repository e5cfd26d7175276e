#pragma once

// How one output differs from what the caller's launch left in it.

#include <string>
#include <teamtune/site.hpp>

#include "platform/raw_memory.hpp"

namespace teamtune {

/// What rounding does to a type of number.
struct Rounding {
  /// The tolerance that `verify` has, too.
  double relative;
  /// The most, where many terms or terms that partly cancel are seen to round worse.
  double most_relative;
  /// The most that is left when terms of ordinary size cancel, as the forces in a perfect lattice do.
  double remainder;
};

Rounding rounding_of(Element element);

/// What an output's numbers are held to.
struct Standard {
  detail::Tolerance tolerance{};
  bool is_bitwise = false;
  /// Whether a number past the tolerance may only be a sum that cancels.
  bool may_cancel = false;
  /// The median size of the numbers, and the largest difference between two of the caller's own launches.
  double typical = 0;
  double repeat_difference = 0;
};

struct Deviation {
  /// In rising order. `doubtful` is no evidence either way: a number is wrong unless the terms of its sum cancel.
  enum class Level : std::uint8_t { none, rounding, doubtful, wrong };

  Level level = Level::none;
  /// For the last two: the numbers that differ.
  std::string text{};
};

/// The two sides are both on the device, or both on the host.
Deviation deviation_of(const std::string& label, const Memory& actual, const Memory& expected, Element element,
                       const Standard& standard);

}  // namespace teamtune
