#pragma once

// Other work on the machine only ever adds time, and comes in bursts. So the samples near the fastest are the ones to
// believe, however many others there are.

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "measure/statistics.hpp"

namespace teamtune {

/// A sample that takes more than this many times the fastest was disturbed.
inline constexpr double disturbed_factor = 1.5;

/// The fact of a finalist that has the share of its confirmation in which a thread waited for a CPU, where notable.
inline constexpr const char* waiting_fact = "cpu_wait_share";
/// A machine is busy from this share of waiting, or of disturbed samples.
inline constexpr double busy_share = 0.1;

inline std::vector<double> undisturbed(std::span<const double> seconds) {
  std::vector<double> kept;
  std::ranges::copy_if(seconds, std::back_inserter(kept),
                       [most = disturbed_factor * std::ranges::min(seconds)](double time) { return time <= most; });
  return kept;
}

/// The time of a first pass, which may have only one good sample.
inline double quiet_time(std::span<const double> seconds) { return typical(undisturbed(seconds)); }

}  // namespace teamtune
