#pragma once

// The axis `launch_bounds`, which team and range kernels share.

#include <algorithm>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/detail/bounds.hpp>

#include "platform/runtime.hpp"

namespace teamtune {

/// At its default.
inline Axis bounds_axis() {
  Axis axis{.name = "launch_bounds", .kind = AxisKind::choice, .values = {"none"}, .choices = {"none"}};
  for (const detail::Bounds& bounds : detail::tuned_bounds) axis.choices.emplace_back(bounds.text());
  return axis;
}

inline Axis offered_bounds(const Backend& backend) {
  Axis axis = bounds_axis();
  if (backend.heeds_launch_bounds()) axis.values = axis.choices;
  return axis;
}

/// The trait for a value of the axis; empty for none.
inline std::string bounds_trait(std::string name) {
  if (name == "none") return {};
  return "Kokkos::LaunchBounds<" + name.replace(name.find('x'), 1, ", ") + '>';
}

}  // namespace teamtune
