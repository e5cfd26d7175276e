#pragma once

#include <string>
#include <teamtune/journal.hpp>

namespace teamtune {

/// The bandwidth that other workloads are held against.
struct Ceiling {
  std::string workload;
  /// Zero when the journal has none.
  double bytes_per_second = 0;
};

/// From the largest problem on this machine that has the ceiling's role.
Ceiling ceiling_of(const Journal& journal, const std::string& machine);

}  // namespace teamtune
