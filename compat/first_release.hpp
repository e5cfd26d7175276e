#pragma once

// The first release knew its two kinds of workload by the names of their axes, so its journals state no roles and
// its functions take none. This folder supplies what they leave unsaid. It does not change when a kind does.

#include <string>
#include <teamtune/detail/roles.hpp>
#include <teamtune/experiment.hpp>
#include <teamtune/table.hpp>

namespace teamtune::first_release {

detail::Roles roles(const ProblemRecord& record);
/// Those that guide a search. Other tuners' recordings get the same.
detail::Roles search_roles(const Space& space);
/// The line to paste for a finalist.
std::string cpp(const ProblemRecord& record, const Timed& finalist);

}  // namespace teamtune::first_release
