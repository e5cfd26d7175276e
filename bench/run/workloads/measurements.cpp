#include "run/workloads/measurements.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>

#include "mpi/world.hpp"
#include "output/errors.hpp"
#include "platform/clock.hpp"
#include "platform/host.hpp"
#include "platform/process/launcher.hpp"
#include "platform/process/once_file.hpp"
#include "platform/process/process.hpp"
#include "run/plan/plan_file.hpp"
#include "run/supervisor/open_run.hpp"
#include "run/worker/dry_run.hpp"
#include "run/worker/worker.hpp"
#include "run/workloads/conclusion.hpp"
#include "run/workloads/stages.hpp"
#include "support/files.hpp"

namespace teamtune {
namespace {

// The plan's parts by the ranks that they run on. What needs no MPI comes first, under zero.
std::map<int, Plan> stages_of(const Plan& plan) {
  const auto stage_of = [is_open = plan.request.launcher_decides()](const Job& job, const Settings& problem) {
    return is_open && job.needs_world() ? 1 : job.ranks_of(problem);
  };
  std::map<int, Plan> stages;
  for (const auto& [job, problem] : plan.tasks()) stages.try_emplace(stage_of(*job, *problem));
  for (auto& stage : stages)
    stage.second =
        part_of(plan, [&](const Job& job, const Settings& problem) { return stage_of(job, problem) == stage.first; });
  return stages;
}

// Leaves `stage` as its workers ran it, which differs when the launcher decided the size of the world.
int run_stage(Plan& stage, int ranks, Assignment assignment, OpenRun& run) {
  const Request& request = stage.request;
  write_plan(assignment.folder, stage);
  const auto attempt = [&](const std::vector<std::string>& launcher) {
    return run.attempt([&] { supervise_stage(stage, assignment, launcher, usable_cpus(), run.journal()); });
  };
  if (ranks == 0 && request.ranks <= 1 && request.launcher.empty()) return attempt({});

  assignment.stage = ranks > 0 ? Stage::together : Stage::spread;
  if (ranks == 0) ranks = std::max(1, request.ranks);
  assignment.ranks = request.launcher_decides() ? 0 : ranks;
  const int status = attempt(launcher_for(request.launcher, ranks));
  run.gather_shares();
  if (assignment.ranks == 0) stage = read_plan(assignment.folder);
  return status;
}

int as_supervisor(const Plan& plan, Assignment assignment) {
  // Refuses what a worker could not be told, before anything is written.
  pack({.request = plan.request, .jobs = {}});
  catch_stop_signals();
  OpenRun run(plan.request, assignment.folder);
  assignment.later_problems = plan.problems();
  Plan done{.request = plan.request, .jobs = {}};
  int status = 0;
  for (auto& [ranks, stage] : stages_of(plan)) {
    assignment.later_problems -= stage.problems();
    if (status == 0) status = run_stage(stage, ranks, assignment, run);
    std::ranges::move(stage.jobs, std::back_inserter(done.jobs));
  }
  return run.conclude(status, std::bind_front(print_plan_summary, std::cref(done)));
}

// Started by mpiexec or srun: every rank is here, and is itself the worker for what runs on all ranks together.
int as_rank(const Plan& plan, Assignment assignment) {
  const Placement placement = place_ranks();
  assignment.folder = plan.request.out;
  for (const auto& [job, problem] : plan.tasks())
    require_world(job->needs_world() ? job->ranks_of(*problem) : plan.request.ranks);
  const Plan spread = part_of(plan, [](const Job& job, const Settings& /*problem*/) { return !job.needs_world(); });
  const Plan together = part_of(plan, [](const Job& job, const Settings& /*problem*/) { return job.needs_world(); });

  std::optional<OpenRun> run;
  const auto on_rank_0 = [](const auto& step) {
    world().together([&] {
      if (world().rank() == 0) step();
    });
  };
  on_rank_0([&] {
    run.emplace(plan.request, assignment.folder, true);
    // Other nodes read it while this one still has it open.
    run->journal().sync();
  });

  int status = 0;
  assignment.later_problems = together.problems();
  if (!spread.jobs.empty()) status = supervise_share(spread, assignment, placement);
  on_rank_0([&] {
    run->gather_shares();
    run->journal().release();
  });
  assignment.later_problems = 0;
  assignment.pass.end = assignment.deadline;
  assignment.is_supervised = false;
  std::exception_ptr failure;
  try {
    if (status == 0 && !together.jobs.empty()) measure_together(together, assignment, placement, stderr);
  } catch (const std::runtime_error& error) {
    status = exit_status_of(error);
    failure = std::current_exception();
  }
  on_rank_0([&] {
    run->journal().acquire();
    status = run->conclude(status, std::bind_front(print_plan_summary, std::cref(plan)));
  });
  if (failure) std::rethrow_exception(failure);
  return world().largest(status);
}

// One task under srun is how a job runs any program, so it also starts the ranks that it is asked for.
bool can_lone_rank_supervise(const Plan& plan) {
  if (std::ranges::none_of(plan.jobs, &Job::needs_world)) return true;
  const std::map<int, Plan> stages = stages_of(plan);
  return is_lone_slurm_task() && stages.upper_bound(1) != stages.end();
}

}  // namespace

int run_measurements(Request request) {
  const auto launched = launched_as();
  if (request.dry_run) {
    if (!launched || launched->rank == 0) run_dry(make_plan(request));
    return 0;
  }
  // Leaves time to stop the last worker and write the outputs.
  const double deadline = seconds_now() + (0.95 * request.budget_seconds);
  if (request.out.empty()) request.out = default_folder(request, mpi_library());
  const Assignment assignment{.folder = request.out,
                              .timeout_seconds = request.timeout_seconds,
                              .deadline = deadline,
                              .terminal = ::isatty(STDERR_FILENO) != 0};

  if (launched && !request.launcher.empty()) {
    // That launcher starts the ranks, and one supervisor is enough.
    return launched->rank == 0 ? as_supervisor(make_plan(request), assignment) : 0;
  }
  if (launched && launched->may_have_others()) {
    die_with_parent();
    const World& ranks = start_world(request.timeout_seconds);
    if (!request.names_ranks()) request.ranks = ranks.size();
    Plan plan = plan_from_rank_0([&] { return make_plan(request); });
    // A wrapper script may have given each rank its own device.
    plan.request.kokkos_flags = request.kokkos_flags;
    return as_rank(plan, assignment);
  }
  if (launched && !request.names_ranks()) request.ranks = 1;
  open_once_file();
  const Plan plan = make_plan(request);
  if (!launched || can_lone_rank_supervise(plan)) return as_supervisor(plan, assignment);
  start_world(request.timeout_seconds);
  return as_rank(plan, assignment);
}

}  // namespace teamtune
