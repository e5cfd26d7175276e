#pragma once

#include <teamtune/detail/mdrange_kind.hpp>

#include "launch/space.hpp"
#include "platform/runtime.hpp"

namespace teamtune {

/// The config axes of an MDRangePolicy, at their defaults.
std::vector<Axis> tile_axes(int rank);

Space mdrange_space(const Setup& setup, int rank, const detail::MDRangeFactory& factory, const Backend& backend);

}  // namespace teamtune
