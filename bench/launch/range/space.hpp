#pragma once

#include <teamtune/detail/range_kind.hpp>

#include "launch/space.hpp"
#include "platform/runtime.hpp"

namespace teamtune {

Settings settings_of(const detail::RangeShape& shape);

/// The config axes of a RangePolicy, at their defaults.
std::vector<Axis> range_axes();
std::vector<Axis> offered_range_axes(const Backend& backend);

Space range_space(const Setup& setup, const detail::RangeFactory& factory, const Backend& backend);

}  // namespace teamtune
