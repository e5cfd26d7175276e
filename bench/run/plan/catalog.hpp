#pragma once

// The workloads that are linked into this program.

#include <string>
#include <teamtune/workload.hpp>
#include <vector>

#include "launch/kind.hpp"

namespace teamtune {

inline const Kind& kind_of(const WorkloadSpec& spec) { return *spec.kind; }

/// Every workload in name order, those that need MPI last. Throws InputError for one that is declared badly.
std::vector<const Workload*> sorted_workloads();

/// Those with these names, or all when there are none. Throws InputError.
std::vector<const Workload*> select_workloads(const std::vector<std::string>& names);

}  // namespace teamtune
