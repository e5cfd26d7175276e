#pragma once

// Finding the algorithms whose rules give wrong data, crash or hang in some form of call.

#include "mpi/rules/probe.hpp"

namespace teamtune {

/// Loads the rules in a fresh launch, and makes each call that they govern. Returns a probe for one or more of the
/// algorithms at fault, and none only if all are right together.
std::vector<Probe> faults_in(const std::vector<MpiRule>& rules, Prober& prober);

/// Takes the algorithm of each probe that has a fault out at every size, since a check tries only some. True if any
/// has.
bool strike_out(std::vector<MpiRule>& rules, const std::vector<Probe>& probes, RuleNotes& notes);

}  // namespace teamtune
