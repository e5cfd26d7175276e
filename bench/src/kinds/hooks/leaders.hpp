#pragma once

#include <algorithm>
#include <teamtune/journal.hpp>
#include <vector>

#include "measure/interference.hpp"

namespace teamtune::hooks {

/// The configs that have a time, the fastest first.
inline std::vector<const Measurement*> leaders_of(const ProblemRecord& record) {
  std::vector<const Measurement*> leaders;
  for (const Measurement& known : record.measurements()) {
    if (known.status == Status::ok) leaders.push_back(&known);
  }
  std::ranges::stable_sort(leaders, {}, [](const Measurement* known) { return quiet_time(known->seconds); });
  return leaders;
}

}  // namespace teamtune::hooks
