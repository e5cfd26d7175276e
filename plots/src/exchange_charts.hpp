#pragma once

// Charts of one MPI problem.

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

MaybeChart stage_times(const Result& result);
MaybeChart hidden_communication(const Result& result);

}  // namespace teamtune::plots
