#include <teamtune/team_problem.hpp>

#include "kinds/team/space.hpp"

namespace teamtune {

Workload& register_workload(std::string name, void (*function)(TeamProblem&), bool optimized) {
  const auto run = [function](const Setup& setup) {
    TeamProblem problem(setup);
    function(problem);
  };
  return workloads().emplace_back(WorkloadSpec{.name = std::move(name),
                                               .family = Family::team,
                                               .run = run,
                                               .optimized = optimized,
                                               .config_axes = policy_axes()});
}

}  // namespace teamtune
