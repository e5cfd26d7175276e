#include <teamtune/mpi_problem.hpp>
#include <teamtune/team_problem.hpp>

namespace teamtune {

Workload& register_workload(std::string name, void (*function)(TeamProblem&), bool optimized) {
  return register_workload<TeamProblem>(std::move(name), function, optimized);
}

Workload& register_workload(std::string name, void (*function)(MpiProblem&), bool optimized) {
  return register_workload<MpiProblem>(std::move(name), function, optimized);
}

}  // namespace teamtune
