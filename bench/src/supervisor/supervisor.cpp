#include "supervisor/supervisor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>

#include "platform/host.hpp"
#include "platform/process.hpp"
#include "platform/world.hpp"
#include "supervisor/open_run.hpp"
#include "supervisor/stages.hpp"
#include "worker/budget.hpp"
#include "worker/machine.hpp"
#include "worker/setup.hpp"
#include "worker/worker.hpp"

namespace teamtune {
namespace {

// How many problems each stage has, by its ranks. Team workloads come first, under zero.
std::map<int, std::size_t> problems_by_ranks(const Plan& plan) {
  std::map<int, std::size_t> counts;
  for (const Job& job : plan) {
    const bool is_mpi = job.workload->spec().family == Family::mpi;
    for (const Settings& problem : job.problems) ++counts[is_mpi ? static_cast<int>(problem.at("ranks").number()) : 0];
  }
  return counts;
}

std::size_t problems_after(const std::map<int, std::size_t>& stages, int ranks) {
  std::size_t count = 0;
  for (auto stage = stages.upper_bound(ranks); stage != stages.end(); ++stage) count += stage->second;
  return count;
}

std::vector<std::string> launcher_for(const RunOptions& options, int ranks) {
  std::vector<std::string> launcher = options.launcher;
  if (launcher.empty()) {
    // The one that came with the library we were built against, where that is still there.
    launcher = {std::filesystem::exists(TEAMTUNE_MPIEXEC) ? TEAMTUNE_MPIEXEC : "mpiexec", "-n", "{ranks}"};
    if (mpi_library().starts_with("Open MPI"))
      launcher.insert(launcher.end(), {"--oversubscribe", "--bind-to", "none", "--quiet"});
  }
  std::ranges::replace(launcher, std::string("{ranks}"), std::to_string(ranks));
  return launcher;
}

// A launcher of the user's own decides the size of the world, unless it is told.
bool launcher_decides(const RunOptions& options) {
  return !options.launcher.empty() && !options.names_ranks() && std::ranges::count(options.launcher, "{ranks}") == 0;
}

int run_stage(RunOptions options, int ranks, OpenRun& run) {
  if (ranks > 0) {
    options.stage = Stage::mpi;
  } else {
    options.stage = options.ranks > 1 || !options.launcher.empty() ? Stage::spread : Stage::team;
    ranks = std::max(1, options.ranks);
  }
  if (options.stage == Stage::team) return supervise_stage(options, {}, usable_cpus(), run.journal());
  options.stage_ranks = launcher_decides(options) ? 0 : ranks;
  const int status = supervise_stage(options, launcher_for(options, ranks), usable_cpus(), run.journal());
  run.gather_shares();
  return status;
}

int as_supervisor(RunOptions options) {
  Plan plan = make_plan(options);
  catch_stop_signals();
  OpenRun run(options);
  const auto stages = problems_by_ranks(plan);
  int status = 0;
  for (auto stage = stages.begin(); stage != stages.end() && status == 0; ++stage) {
    options.later_problems = problems_after(stages, stage->first);
    status = run_stage(options, stage->first, run);
  }
  for (const std::string& id : run.journal().state().machines_of_last_command()) {
    const auto ranks = static_cast<int>(run.journal().state().machine(id).facts.number_or("ranks", 0));
    if (ranks == 0 || !launcher_decides(options)) continue;
    options.ranks = ranks;
    plan = make_plan(options);
  }
  return run.conclude(plan, status);
}

// Started by mpiexec or srun: every rank is here, and is itself the worker for MPI workloads.
int as_rank(RunOptions options) {
  const World ranks;
  const Placement placement = place_ranks();
  std::string out = options.out;
  ranks.broadcast(out);
  options.out = out;
  if (!options.names_ranks()) options.ranks = ranks.size();

  Plan plan;
  std::map<int, std::size_t> stages;
  std::optional<OpenRun> run;
  const auto on_rank_0 = [&](const auto& step) { ranks.together([&] { ranks.rank() == 0 ? step() : void(); }); };
  ranks.together([&] {
    plan = make_plan(options);
    stages = problems_by_ranks(plan);
    for (const auto& [size, count] : stages) {
      const int wanted = size > 0 ? size : options.ranks;
      if (wanted > 0 && wanted != ranks.size())
        throw InputError(fmt::format("{} ranks were asked for, but the launcher started {}", wanted, ranks.size()));
    }
  });
  on_rank_0([&] { run.emplace(options, true); });

  double status = 0;
  options.later_problems = problems_after(stages, 0);
  if (stages.contains(0)) status = supervise_share(options, placement);
  on_rank_0([&] {
    run->gather_shares();
    run->journal().release();
  });
  std::exception_ptr failure;
  try {
    if (status == 0 && std::exchange(options.later_problems, 0) > 0) measure_mpi_stage(options, placement, stderr);
  } catch (const std::runtime_error& error) {
    status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
    failure = std::current_exception();
  }
  on_rank_0([&] {
    run->journal().acquire();
    status = run->conclude(plan, static_cast<int>(status));
  });
  if (failure) std::rethrow_exception(failure);
  ranks.maximum({&status, 1});
  return static_cast<int>(status);
}

// One process under srun is how a batch job runs any program, and can still supervise.
bool is_rank(const RunOptions& options) {
  const auto launched = launched_as();
  if (!launched) return false;
  return launched->size > 1 ||
         (options.launcher.empty() && problems_after(problems_by_ranks(make_plan(options)), 0) > 0);
}

}  // namespace

int run_measurements(RunOptions options) {
  // Leaves time to stop the last worker and write the outputs.
  options.deadline = seconds_now() + (0.95 * options.budget_seconds);
  if (options.dry_run) {
    if (launched_as().value_or(LaunchedAs{}).rank == 0) run_dry(options, make_plan(options));
    return 0;
  }
  if (options.out.empty()) options.out = default_folder(options);
  options.terminal = ::isatty(STDERR_FILENO) != 0;
  // Refuses what a worker could not be told, before anything is written.
  pack(options);
  return is_rank(options) ? as_rank(options) : as_supervisor(options);
}

}  // namespace teamtune
