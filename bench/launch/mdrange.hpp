#pragma once

#include <teamtune/detail/shapes.hpp>
#include <teamtune/settings.hpp>

namespace teamtune {

/// The config's tile, with zero for each "auto". Throws Skip when it has none of this rank.
detail::PerDimension asked_tile(const Settings& config, int rank);

}  // namespace teamtune
