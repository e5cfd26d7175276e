#pragma once

// Which of two algorithms is faster in a blocking collective, and up to what size. They are timed in turns within one
// launch. An empty algorithm is whatever the library, or its file of rules, chooses.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <teamtune/settings.hpp>
#include <utility>

namespace teamtune {

/// One value for each way in which programs meet a call: in a loop on data that does not change, and after a barrier
/// on data that has just been written.
using ByPace = std::array<double, 2>;

struct PairedTimes {
  /// The first one's.
  ByPace seconds;
  /// The first one's time over the second's.
  ByPace ratios;
};

/// Collective. The library's choice is the first. The ratios are 1 for an algorithm that it would not run.
PairedTimes time_against(const std::string& collective, std::int64_t bytes, const Settings& algorithm);

/// Collective. An algorithm that the library would not run at this size loses.
bool wins(const std::string& collective, std::int64_t bytes, const Settings& algorithm, const Settings& other);

/// Narrows the sizes at which the lower and the upper algorithm are known to win, until they are within a tenth of each
/// other or one `unit` apart.
std::pair<std::int64_t, std::int64_t> bisect(std::int64_t below, std::int64_t above, std::int64_t unit,
                                             const std::function<bool(std::int64_t)>& upper_wins);

}  // namespace teamtune
