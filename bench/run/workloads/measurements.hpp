#pragma once

#include "runtime/measure/request.hpp"

namespace teamtune {

/// Runs `sweep`, `tune` or `check` to its end, writes the outputs and prints the summary. Returns the exit status.
int run_measurements(Request request);

}  // namespace teamtune
