#include "run/worker/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/experiment.hpp"
#include "platform/runtime.hpp"
#include "run/plan/findings.hpp"
#include "run/worker/setup.hpp"

namespace teamtune {

void run_dry(const Plan& plan) {
  const Runtime runtime(plan.request.kokkos_flags);
  check_plan(plan, 1);
  for (const Task& task : plan.tasks()) {
    const std::string& name = task.job->workload->name();
    if (task.job->needs_world()) {
      fmt::print("{} {}: up to {} configs to measure\n", name, task.problem->text(),
                 count_combinations(axes_here(*task.job)));
      continue;
    }
    with_experiment(plan.request, *task.job, *task.problem, [&](Experiment& experiment, Setup& setup) {
      const Space space = experiment.space();
      const std::size_t legal = std::ranges::count(space, "", &Candidate::skip_reason);
      fmt::print("{} {}: {} configs to measure, {} skipped\n", name, whole_problem(setup).text(), legal,
                 space.size() - legal);
    });
  }
  if (std::ranges::any_of(plan.jobs, [](const Job& job) { return !job.open_axes.empty(); }))
    fmt::print("Of the sizes in an open range, only the ends are sure to be tuned.\n");
  fmt::print("Nothing was measured or written.\n");
}

}  // namespace teamtune
