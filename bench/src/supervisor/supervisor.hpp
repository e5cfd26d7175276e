#pragma once

#include "plan/options.hpp"

namespace teamtune {

/// Runs `sweep`, `tune` or `check` to its end, writes the outputs and prints the summary. Returns the exit status.
int run_measurements(RunOptions options);

}  // namespace teamtune
