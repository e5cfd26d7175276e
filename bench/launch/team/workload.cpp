// The calls after TEAMTUNE_WORKLOAD that concern a TeamPolicy.

#include <teamtune/workload.hpp>

#include "launch/bounds_axis.hpp"
#include "launch/declare.hpp"
#include "launch/team/space.hpp"

namespace teamtune {

Workload& Workload::scratch(std::vector<Value> levels) { return option("scratch", std::move(levels)); }

Workload& Workload::tokens(std::vector<Value> factors) {
  declare_axis(spec_.config_axes, {.name = "token_factor", .kind = AxisKind::number, .values = std::move(factors)});
  return *this;
}

Workload& Workload::launch_bounds() {
  declare_axis(spec_.config_axes, bounds_axis());
  return *this;
}

Workload& Workload::team_policy() {
  for (Axis& axis : policy_axes()) {
    if (find_axis(spec_.config_axes, axis.name) == nullptr) spec_.config_axes.push_back(std::move(axis));
  }
  return *this;
}

}  // namespace teamtune
