#pragma once

// Everything a team workload needs.

#include <Kokkos_Core.hpp>
#include <teamtune/kernel_problem.hpp>
#include <teamtune/launch_bounds.hpp>
#include <teamtune/team_launch.hpp>

namespace teamtune {

/// One problem of a workload that launches a TeamPolicy.
class TeamProblem : public PolicyProblem {
 public:
  using PolicyProblem::PolicyProblem;

  static const detail::Kind& kind() { return detail::team_kind(); }
};

}  // namespace teamtune
