#pragma once

#include <array>
#include <vector>

#include "compare/comparison.hpp"

namespace teamtune {

/// From this many launches of both sides, their own spread is trusted.
inline constexpr double enough_launches = 20;

/// A change this large is pointed out even when it gets no verdict.
inline constexpr double eye_catching_ratio = 1.5;

/// A time that may come from a single launch of a kernel can be this far off.
inline constexpr double rough_factor = 4;

/// A gate decides nothing sooner, so that a failure which comes and goes can show in the baseline too.
inline constexpr std::size_t fewest_rounds = 5;

/// One benchmark's time in each launch of each side.
using Times = std::array<std::vector<double>, 2>;

/// In a paired design, only of the rounds in which both sides have one.
Times times_of(const History& history, Design design);

/// How much the variance of a launch adds to that of the row's ratio.
double weight_of(const ComparedRow& row);

/// The variance of the logarithm of one launch's time. None with under three launches.
std::optional<double> launch_variance(const History& history);

}  // namespace teamtune
