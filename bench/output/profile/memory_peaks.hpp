#pragma once

#include <string>
#include <vector>

#include "output/profile/counts.hpp"

namespace teamtune {

/// The allocations with one label.
struct LabelledViews {
  std::string label;
  counters::Amount amount;
};

/// The most that a memory space held in any one process.
struct MemoryPeak {
  std::string space;
  int rank = 0;
  std::int64_t bytes = 0;
  /// The largest of those that were alive then, in order.
  std::vector<LabelledViews> views{};
};

/// The highest first.
std::vector<MemoryPeak> memory_peaks(const Counts& counts);

}  // namespace teamtune
