#pragma once

// Charts of one problem's configs.

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

MaybeChart axis_effects(const Result& result);
MaybeChart spare_costs(const Result& result);
MaybeChart search_progress(const Result& result);

}  // namespace teamtune::plots
