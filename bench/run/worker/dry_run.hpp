#pragma once

#include "run/plan/plan.hpp"

namespace teamtune {

/// Prints each problem with its count of configs. It sets up those that need no MPI, but launches nothing.
void run_dry(const Plan& plan);

}  // namespace teamtune
