#pragma once

#include "compare/comparison.hpp"

namespace teamtune {

/// From this many launches of both sides, their own spread is trusted.
inline constexpr double enough_launches = 20;

/// A smaller suite cannot tell its own noise.
inline constexpr std::size_t fewest_benchmarks = 6;

/// A slow mode often outlasts a launch, so launches have this many times the variance that their repetitions show.
inline constexpr double launches_over_repetitions = 3;

/// A change this large is pointed out even when it gets no verdict.
inline constexpr double eye_catching_ratio = 1.5;

/// A time that may come from a single launch of a kernel can be this far off.
inline constexpr double rough_factor = 4;

/// A gate decides nothing sooner, so that a failure which comes and goes can show in the baseline too.
inline constexpr std::size_t fewest_rounds = 5;

/// Of the logarithm of one launch's time. None with under three launches.
std::optional<double> launch_variance(const History& history);

/// How much the variance of a launch adds to that of a ratio from so many launches a side.
double weight_of(const std::array<std::size_t, 2>& launches);

/// The standard deviation that the spread of its repetitions gives the logarithm of the row's ratio.
double repetition_noise(const History& history, const ComparedRow& row);

/// The variance to expect from that.
double variance_by_repetitions(const History& history, const ComparedRow& row);

/// Not knowing is not passing.
/// Marks the rows that are not safe to pass, and says what would decide them. The rows must be those of the evidence.
void mark_undecided(const Evidence& evidence, const BudgetForRounds& budget_for, Comparison& comparison);

}  // namespace teamtune
