#pragma once

// The axis `launch_bounds`, which team and range kernels share.

#include <algorithm>
#include <string>
#include <teamtune/axis.hpp>
#include <teamtune/detail/bounds.hpp>
#include <teamtune/errors.hpp>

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

/// The config's, for a walk or a site's teams. Throws Skip for bounds that those are not compiled for.
inline detail::Bounds walk_bounds_of(const Settings& config) {
  const std::string name = config.text_or("launch_bounds", "none");
  const auto found = std::ranges::find(detail::walk_bounds, name, &detail::Bounds::text);
  if (found != detail::walk_bounds.end()) return *found;
  if (name != "none") throw Skip("in this form the kernel is not compiled for launch_bounds=" + name);
  return {};
}

inline std::vector<Value> walk_bounds_values() {
  std::vector<Value> values{"none"};
  for (const detail::Bounds& bounds : detail::walk_bounds) values.emplace_back(bounds.text());
  return values;
}

/// The trait for a value of the axis; empty for none.
inline std::string bounds_trait(std::string name) {
  if (name == "none") return {};
  return "Kokkos::LaunchBounds<" + name.replace(name.find('x'), 1, ", ") + '>';
}

}  // namespace teamtune
