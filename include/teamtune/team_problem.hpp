#pragma once

#include <teamtune/detail/team_kind.hpp>
#include <teamtune/kernel_problem.hpp>
#include <teamtune/launch.hpp>

namespace teamtune {

/// One problem of a workload that launches a TeamPolicy.
class TeamProblem : public KernelProblem {
 public:
  using KernelProblem::KernelProblem;

  static const detail::Kind& kind() { return detail::team_kind(); }

  /// Measures the configs and returns when the problem is done, so `factory` may capture by reference.
  void tune(const LaunchFactory& factory) { detail::tune_team(setup(), finished_spec(), factory); }
};

}  // namespace teamtune
