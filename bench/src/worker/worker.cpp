#include "worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/neighbours.hpp>
#include <teamtune/standing.hpp>
#include <teamtune/text.hpp>
#include <teamtune/tuning.hpp>

#include "plan/table_check.hpp"
#include "platform/host.hpp"
#include "platform/runtime.hpp"
#include "platform/world.hpp"
#include "search/guided_search.hpp"
#include "worker/budget.hpp"
#include "worker/leader.hpp"
#include "worker/machine.hpp"
#include "worker/progress.hpp"
#include "worker/setup.hpp"
#include "worker/timed_experiment.hpp"

namespace teamtune {
namespace {

// Making the data and the reference may rightly take far longer than a launch.
double setup_seconds(const RunOptions& options) { return std::max(600.0, 60 * options.timeout_seconds); }

// One problem of a plan.
struct Task {
  const Job* job;
  const Settings* problem;
};

std::vector<Task> tasks_of(const Plan& plan) {
  std::vector<Task> tasks;
  for (const Job& job : plan) {
    for (const Settings& problem : job.problems) tasks.push_back({.job = &job, .problem = &problem});
  }
  return tasks;
}

// The one process that decides and writes: a team worker, or rank 0.
class Worker {
 public:
  Worker(const RunOptions& options, Machine machine, Watchdog& watchdog)
      : options_(options), machine_(std::move(machine)), journal_(options.journal()), watchdog_(watchdog) {
    journal_.acquire();
    require_same_machine(journal_.state(), machine_, options.out);
    journal_.machine(machine_);
  }

  void run(const std::vector<Task>& tasks, std::FILE* out) {
    std::vector<std::size_t> open;
    std::size_t finished = 0;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const ProblemRecord* record = journal_.state().find(id_of(tasks[i]));
      if (record != nullptr && record->finished.contains(tasks[i].job->request)) {
        ++finished;
      } else if (record == nullptr || record->abandoned.empty()) {
        open.push_back(i);
      }
    }
    Progress progress(out, options_.terminal, open.size());
    if (options_.earlier_workers == 0) {
      for (const std::string& warning : machine_.warnings) progress.say("warning: " + warning);
      if (finished > 0)
        progress.say(
            fmt::format("{} of {} problems are already in {}", finished, tasks.size(), options_.journal().string()));
    }
    for (std::size_t left = open.size(); const std::size_t i : open) {
      const auto time_left = share_of_budget(options_, left--);
      if (options_.stage == Stage::mpi) announce(std::to_string(i));
      run_task(tasks[i], time_left, progress);
    }
  }

  /// Tells the other ranks which task is next; empty for none.
  static void announce(std::string task) { world().broadcast(task); }

 private:
  ProblemId id_of(const Task& task) const {
    return {.machine = machine_.id, .workload = task.job->workload->name(), .problem = *task.problem};
  }

  TuningPlan plan_for(const ProblemId& id, const Job& job) const {
    TuningPlan plan{.effort = options_.quick ? Effort::quick() : Effort(),
                    .seed = options_.seed,
                    .request = job.request,
                    .make_search = [this](const Space& space) {
                      return random_search(space, {space.front().config}, options_.seed);
                    }};
    const WorkloadSpec& spec = job.workload->spec();
    const Kind& kind = kind_of(spec);
    plan.roles = [&spec, &kind](const Space& space) {
      Roles roles = kind.roles(spec, space, backend());
      roles.is_ceiling = spec.is_ceiling;
      return roles;
    };
    plan.cpp = [&spec, &kind, id](const Measurement& finalist) { return kind.cpp(spec, id.problem, finalist); };
    // The lone launches of a first pass say little about an exchange, so nearly all are compared in turns.
    if (kind.communicates() && !options_.quick) plan.effort.finalists = 16;
    if (options_.command == "sweep") return plan;
    plan.effort = plan.effort.for_search();
    if (options_.command == "check") {
      const TableRow& entry = entry_for(job, id.problem, machine_);
      plan.incumbent = entry.best;
      plan.make_search = [this, &entry, roles = plan.roles](const Space& space) {
        return challenge(space, entry, options_.challengers, options_.seed, roles(space));
      };
      return plan;
    }
    plan.make_search = [this, id, roles = plan.roles](const Space& space) {
      std::vector<Settings> starts = neighbours_winners(journal_.state(), id);
      starts.insert(starts.begin(), space.front().config);
      auto search = options_.random_search ? random_search(space, {starts.front()}, options_.seed)
                                           : guided_search(space, starts, options_.seed, roles(space));
      return until_stalled(std::move(search), space);
    };
    return plan;
  }

  void run_task(const Task& task, const std::function<double()>& time_left, Progress& progress) {
    const ProblemId id = id_of(task);
    TuningPlan plan = plan_for(id, *task.job);
    plan.seconds_left = time_left;
    plan.on_measured = [&](const Measurement& measurement, double done) { progress.measured(measurement, done); };
    progress.start_problem(id.text());
    journal_.setup(id);
    watchdog_.allow(setup_seconds(options_));
    try {
      with_experiment(options_, *task.job, id.problem, [&](Experiment& local) {
        std::optional<Leader> leader;
        TimedExperiment timed(options_.stage == Stage::mpi ? leader.emplace(local) : local, watchdog_,
                              options_.timeout_seconds);
        tune_problem(timed, id, plan, journal_);
        watchdog_.allow(setup_seconds(options_));
      });
    } catch (const Skip& skip) {
      journal_.abandoned(id, skip.what());
    }
  }

  const RunOptions& options_;
  Machine machine_;
  JournalWriter journal_;
  Watchdog& watchdog_;
};

void follow_tasks(const RunOptions& options, const std::vector<Task>& tasks, Watchdog& watchdog) {
  // Rank 0 times configs out. This limit is for a launcher that lets the others wait for a dead rank 0.
  const auto stay_alive = [&] { watchdog.allow(setup_seconds(options) + 10); };
  for (std::string next; stay_alive(), world().broadcast(next), !next.empty();) {
    const Task& task = tasks.at(std::stoul(next));
    try {
      with_experiment(options, *task.job, *task.problem, [&](Experiment& local) { follow(local, stay_alive); });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): rank 0 got the same, and says what follows
    }
  }
}

// One thread to a rank unless OMP_NUM_THREADS asks for more, and never more than the rank has CPUs.
int threads_per_rank(const Placement& placement) {
  return static_cast<int>(
      std::clamp<double>(parse_number(environment("OMP_NUM_THREADS")).value_or(1), 1, placement.cpus_per_rank));
}

}  // namespace

void measure_team_stage(const RunOptions& options, std::FILE* progress) {
  const Plan plan = make_plan(options);
  const Runtime runtime(options.kokkos_flags);
  check_plan(plan, 1);
  Watchdog watchdog(options.fault_note());
  Worker(options, describe_machine(options, nullptr), watchdog).run(tasks_of(plan), progress);
}

void measure_mpi_stage(RunOptions options, const Placement& placement, std::FILE* progress) {
  const bool supervised = std::exchange(options.stage, Stage::mpi) == Stage::mpi;
  options.ranks_on_node = placement.ranks_on_node;
  options.oversubscribed = placement.oversubscribed;
  const int threads = threads_per_rank(placement);
  const Runtime runtime(options.kokkos_flags, threads);
  on_each_host_thread([&](int thread) {
    run_on(placement.oversubscribed
               ? placement.cpus
               : std::vector{placement.cpus[thread * placement.cpus.size() / threads % placement.cpus.size()]});
  });
  Plan plan;
  world().together([&] {
    plan = make_plan(options);
    check_plan(plan, placement.ranks_on_node);
  });
  Watchdog watchdog(options.fault_note(), supervised);
  world().together([&] {
    if (world().rank() != 0) return follow_tasks(options, tasks_of(plan), watchdog);
    try {
      Worker(options, describe_machine(options, &placement), watchdog).run(tasks_of(plan), progress);
    } catch (...) {
      Worker::announce("");
      throw;
    }
    Worker::announce("");
  });
}

}  // namespace teamtune
