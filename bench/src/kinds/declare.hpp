#pragma once

#include <algorithm>
#include <teamtune/axis.hpp>
#include <vector>

namespace teamtune {

/// Adds an axis, or gives its values to the one of that name, which keeps its kind.
inline void declare_axis(std::vector<Axis>& axes, Axis axis) {
  const auto earlier = std::ranges::find(axes, axis.name, &Axis::name);
  if (earlier == axes.end()) {
    axes.push_back(std::move(axis));
  } else {
    earlier->values = std::move(axis.values);
  }
}

}  // namespace teamtune
