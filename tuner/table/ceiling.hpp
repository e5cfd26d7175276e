#pragma once

#include <string>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// The bandwidth of a plain stream over so many bytes, which other workloads are held against.
struct Ceiling {
  std::string workload;
  double bytes = 0;
  double bytes_per_second = 0;
};

/// From each problem on this machine that has the ceiling's role.
std::vector<Ceiling> ceilings_of(const Journal& journal, const std::string& machine);

/// The one that is nearest in size to a problem that moves `bytes`, and the last of equals. Null when none is near
/// enough to have met the same level of cache.
const Ceiling* ceiling_for(const std::vector<Ceiling>& ceilings, double bytes);

}  // namespace teamtune
