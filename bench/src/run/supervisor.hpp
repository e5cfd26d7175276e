#pragma once

#include "run/options.hpp"

namespace teamtune {

/// Runs `sweep`: starts workers until the plan is done, writes the outputs and prints the summary.
/// Returns the exit status.
int supervise(RunOptions options);

}  // namespace teamtune
