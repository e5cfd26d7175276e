#pragma once

#include "measure/experiment.hpp"

namespace teamtune {

/// Takes one sample as a Google Benchmark with manual time.
double sample_as_benchmark(Trial& trial, std::int64_t launches);

}  // namespace teamtune
