#pragma once

// A program's own figure may be read upside down, or leave out what has become slower. Its wall time shows that.

#include "compare/comparison.hpp"

namespace teamtune {

inline constexpr const char* own_time_row = "(its own time)";
inline constexpr const char* own_rate_row = "(1 / its own rate)";

/// Whether one ratio of times says faster and the other slower, each by more than the threshold.
bool says_faster_than(double ratio, double other_ratio, double threshold);

/// As in "likely a time; if so, give --time-from", for a figure that was taken for a rate.
std::string likely_misreading(bool is_rate);

/// Whether so far the figure says faster and the wall time slower, each by more than the threshold.
bool figure_says_faster_than_wall(const Evidence& evidence, const Criteria& criteria);

/// Warns where the two disagree. Removes the row of a wall time that stands behind a figure, unless it fails that one.
/// The rows must still be those of the evidence.
void hold_figure_against_wall(const Evidence& evidence, Comparison& comparison);

}  // namespace teamtune
