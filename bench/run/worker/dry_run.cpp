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
  for (const Job& job : plan.jobs) {
    for (const Settings& problem : job.problems) {
      if (job.needs_world()) {
        const double configs = count_combinations(axes_here(job));
        fmt::print("{} {}: up to {} configs to measure\n", job.workload->name(), problem.text(), configs);
        continue;
      }
      with_experiment(plan.request, job, problem, [&](Experiment& experiment, Setup& setup) {
        const Space space = experiment.space();
        const std::size_t legal = std::ranges::count(space, "", &Candidate::skip_reason);
        fmt::print("{} {}: {} configs to measure, {} skipped\n", job.workload->name(), whole_problem(setup).text(),
                   legal, space.size() - legal);
      });
    }
  }
  if (std::ranges::any_of(plan.jobs, [](const Job& job) { return !job.open_axes.empty(); }))
    fmt::print("Of the sizes in an open range, only the ends are sure to be tuned.\n");
  fmt::print("Nothing was measured or written.\n");
}

}  // namespace teamtune
