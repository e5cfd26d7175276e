#pragma once

#include "measure/loop.hpp"

namespace teamtune {

/// A first pass gives a config up after a launch or two, and one burst of interference can spoil both. So where there
/// are signs of that, or nothing has beaten the default, this runs the losers again, and measures afresh any that turn
/// out to be the fastest. The record must have a confirmation, which is then no longer current.
/// `seconds_delayed` is how long the system kept the process from running during the search.
void take_second_look(Experiment& experiment, const Space& space, const TuningPlan& plan, Ledger& ledger,
                      double seconds_delayed);

}  // namespace teamtune
