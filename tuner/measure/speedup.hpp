#pragma once

// The one test of "B is faster than A": one estimate of the speed-up, and one decision on it.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "measure/statistics.hpp"

namespace teamtune {

/// A difference smaller than this fraction is a tie, however well it is measured.
inline constexpr double tie_margin = 0.01;

/// With fewer worker processes than this, their spread says too little, and an interval covers only what is within
/// them.
inline constexpr std::size_t processes_for_interval = 3;

/// Samples that took turns are compared in pairs, which cancels drift. Independent ones are taken to have one variance.
enum class Design : std::uint8_t { independent, paired };

/// The time of `a` over that of `b`. Needs two pairs, or three independent samples.
Estimate estimate_speedup(const LogTimes& a, const LogTimes& b, Design design = Design::paired);

/// Joins one estimate from each process. Their variance is taken to be at least `least_variance`.
Estimate across_processes(std::vector<Estimate> estimates, double least_variance = 0);

/// What it takes to call one faster than the other.
struct Significance {
  /// How often a true speed-up of 1 + `margin` may pass. With zero, nothing does.
  double risk;
  double margin = 0;
  /// The estimate itself must be over 1 + this.
  double threshold = 0;
};

/// Whether B is faster, given A's time over B's; and whether it is slower.
bool is_faster(const Estimate& speedup, const Significance& needed);
bool is_slower(const Estimate& speedup, const Significance& needed);

}  // namespace teamtune
