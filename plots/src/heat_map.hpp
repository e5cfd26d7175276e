#pragma once

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

/// Team size against vector length, for each scratch level.
MaybeChart heat_map(const Result& result);

}  // namespace teamtune::plots
