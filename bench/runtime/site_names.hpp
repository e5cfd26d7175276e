#pragma once

// How the sites of a program are told apart: by label, by work tag, and where kernels share those, by their types.

#include <string>
#include <teamtune/records.hpp>

#include "journal/roles.hpp"

namespace teamtune {

/// The problem axis of a kernel that shares its label. It has the start of `KernelIdentity::name`.
inline constexpr const char* kernel_axis = kernel_fact;

inline void add_kernel_axis(Settings& problem, const std::string& identity) {
  constexpr std::size_t length = 9;
  problem.set(kernel_axis, identity.substr(0, length));
}

/// Without the sizes.
inline ProblemId site_of(const ProblemId& id) {
  ProblemId site{.machine = {}, .workload = id.workload, .problem = {}};
  for (const char* axis : {"tag", kernel_axis}) {
    if (const Value* value = id.problem.find(axis)) site.problem.set(axis, *value);
  }
  return site;
}

inline std::string site_name(const ProblemId& id) { return site_of(id).text(); }

/// What the kernels that share a label have in common.
inline std::string shared_name(ProblemId id) {
  id.problem.erase(kernel_axis);
  return site_name(id);
}

}  // namespace teamtune
