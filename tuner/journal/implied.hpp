#pragma once

// A journal may state no roles and no lines to paste. Its workloads are then team kernels or exchanges, which are
// known by the names of their axes. This does not change when a kind does.

#include <string>

#include "journal/roles.hpp"
#include "measure/experiment.hpp"
#include "table/table.hpp"

namespace teamtune::implied {

Roles roles(const ProblemRecord& record);
/// Those that guide a search. Other tuners' recordings get the same.
Roles search_roles(const Space& space);
/// The line to paste for a finalist.
std::string cpp(const ProblemRecord& record, const Timed& finalist);

}  // namespace teamtune::implied
