#pragma once

#include "measure/loop.hpp"

namespace teamtune {

/// Measures the default, the incumbent and what the search asks for, as far as the ledger lacks them. False when the
/// search was cut short.
bool take_first_pass(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger);

}  // namespace teamtune
