#pragma once

// Finding the algorithms whose rules give wrong data, crash or hang in some form of call.

#include <set>

#include "mpi/rules/format.hpp"
#include "mpi/rules/probe.hpp"

namespace teamtune {

/// Loads the rules in a fresh launch, and makes each call that they govern. Returns at least one rule of each algorithm
/// that is found at fault, and none only if all are right together. `notes` gets what was wrong.
std::vector<MpiRule> faulty_rules(const std::vector<MpiRule>& rules, const RuleFormat& format, Prober& prober,
                                  std::set<std::string>& notes);

}  // namespace teamtune
