#include <teamtune/mpi_problem.hpp>

#include "kinds/exchange/variant.hpp"

namespace teamtune {

Workload& register_workload(std::string name, void (*function)(MpiProblem&), bool optimized) {
  const auto run = [function](const Setup& setup) {
    MpiProblem problem(setup);
    function(problem);
  };
  return workloads().emplace_back(WorkloadSpec{
      .name = std::move(name),
      .family = Family::mpi,
      .run = run,
      .optimized = optimized,
      .problem_axes = {{.name = "ranks", .values = {2}}, {.name = "repeats", .values = {}, .optional = true}},
      .config_axes = {
          {.name = "variant", .kind = AxisKind::choice, .values = variant_names(), .choices = variant_names()},
          {.name = "partitions", .values = {4}}}});
}

}  // namespace teamtune
