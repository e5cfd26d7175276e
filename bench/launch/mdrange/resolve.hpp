#pragma once

#include <string>
#include <teamtune/detail/mdrange_kind.hpp>

#include "platform/runtime.hpp"

namespace teamtune {

inline std::string tile_axis(int dimension) { return "tile_" + std::to_string(dimension); }

/// The tile that a config gives this kernel, with Kokkos's own size for each "auto". Throws Skip when it is not legal.
detail::PerDimension resolve_tile(const Settings& config, const detail::Box& box, const Backend& backend);

/// None when the choice has no tile that is legal for this kernel.
std::optional<detail::PerDimension> legal_tile(const Choice& choice, const detail::Box& box);

bool idles_threads(const detail::PerDimension& tile, const detail::Box& box, const Backend& backend);

}  // namespace teamtune
