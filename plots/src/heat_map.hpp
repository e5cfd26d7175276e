#pragma once

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

/// The times over the axes that the problem's roles name for a grid.
MaybeChart heat_map(const Result& result);

}  // namespace teamtune::plots
