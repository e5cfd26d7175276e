#include "worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/text.hpp>

#include "journal/failures.hpp"
#include "kinds/findings.hpp"
#include "measure/processes.hpp"
#include "plan/catalog.hpp"
#include "plan/table_entries.hpp"
#include "platform/cpu_wait.hpp"
#include "platform/host.hpp"
#include "platform/launcher.hpp"
#include "platform/runtime.hpp"
#include "platform/world.hpp"
#include "worker/agenda.hpp"
#include "worker/budget.hpp"
#include "worker/conditions.hpp"
#include "worker/factory_note.hpp"
#include "worker/leader.hpp"
#include "worker/machine.hpp"
#include "worker/progress.hpp"
#include "worker/setup.hpp"
#include "worker/timed_experiment.hpp"
#include "worker/tuning_plan.hpp"

namespace teamtune {
namespace {

// Making the data and the reference may rightly take far longer than a launch.
double setup_seconds(const Request& request) { return std::max(600.0, 60 * request.timeout_seconds); }

void broadcast_to_world(std::string& text) { world().broadcast(text); }

// One problem of a plan.
struct Task {
  const Job* job;
  const Settings* problem;
};

std::vector<Task> tasks_of(const Plan& plan) {
  std::vector<Task> tasks;
  for (const Job& job : plan.jobs) {
    for (const Settings& problem : job.problems) tasks.push_back({.job = &job, .problem = &problem});
  }
  return tasks;
}

// The one process that decides and writes: a lone worker, or rank 0.
class Worker {
 public:
  Worker(const Request& request, const Assignment& assignment, Machine machine, Watchdog& watchdog)
      : request_(request),
        assignment_(assignment),
        machine_(std::move(machine)),
        journal_(journal_file(assignment.folder)),
        watchdog_(watchdog) {
    journal_.acquire();
    require_same_machine(journal_.state(), machine_, request.out);
    journal_.machine(machine_);
  }

  void run(const std::vector<Task>& tasks, std::FILE* out) {
    std::vector<std::size_t> open;
    std::size_t finished = 0;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const ProblemRecord* record = journal_.state().find_planned(id_of(tasks[i]));
      if (record != nullptr && !record->abandoned.empty()) continue;
      // Only the first pass looks for files that have changed.
      if (record == nullptr || (assignment_.pass == 0 && !has_same_input(*record))) {
        open.push_back(i);
        continue;
      }
      if (assignment_.earlier_workers == 0) reopen(*record, request_, journal_);
      if (step_for(*record, *tasks[i].job) == Step::none) {
        ++finished;
      } else {
        open.push_back(i);
      }
    }
    Progress progress(out, assignment_.terminal, open.size(), assignment_.pass);
    if (assignment_.earlier_workers == 0) {
      for (const std::string& warning : machine_.warnings) progress.say("warning: " + warning);
      if (finished > 0)
        progress.say(fmt::format("{} of {} problems are already in {}", finished, tasks.size(),
                                 journal_file(assignment_.folder).string()));
    }
    for (std::size_t left = open.size(); const std::size_t i : open) {
      if (assignment_.pass > 0 && is_past(request_, assignment_.end_of_pass)) return;
      const auto time_left = share_of_budget(request_, assignment_, left--);
      if (assignment_.stage == Stage::together) announce(std::to_string(i));
      run_task(tasks[i], time_left, progress);
    }
  }

  /// Tells the other ranks which task is next; empty for none.
  static void announce(std::string task) { world().broadcast(task); }

 private:
  ProblemId id_of(const Task& task) const {
    return {.machine = machine_.id, .workload = task.job->workload->name(), .problem = *task.problem};
  }

  Step step_for(const ProblemRecord& record, const Job& job) const {
    return next_step(record, request_, job.request, assignment_.pass == 0, assignment_.has_time_to_spare);
  }

  void run_task(const Task& task, const std::function<double()>& time_left, Progress& progress) {
    const ProblemId planned = id_of(task);
    progress.start_problem(planned.text());
    journal_.setup(planned);
    watchdog_.allow(setup_seconds(request_));
    FactoryNote note(assignment_.folder);
    try {
      with_experiment(request_, *task.job, planned.problem, [&](Experiment& local, Setup& setup) {
        std::optional<Leader> leader;
        TimedExperiment timed(assignment_.stage == Stage::together ? leader.emplace(local, broadcast_to_world) : local,
                              watchdog_, request_.timeout_seconds);
        const ProblemRecord& record = record_findings(planned, setup);
        setup.may_build = [&](const Settings& config) {
          const Measurement* known = record.find(config);
          if (known != nullptr && was_fatal(*known) && !record.to_retry.contains(config.key())) return false;
          note.write(config);
          return true;
        };
        take_step(timed, *task.job, record, time_left, progress);
        watchdog_.allow(setup_seconds(request_));
      });
    } catch (const Skip& skip) {
      journal_.abandoned(planned, skip.what());
    }
    if (assignment_.is_share && assignment_.pass == 0 && mpi_is_initialized() &&
        !std::exchange(has_warned_of_mpi_, true)) {
      progress.say(
          fmt::format("warning: {} starts MPI itself, and so runs in a world of one rank; to run it on all "
                      "ranks, add .uses_mpi() after TEAMTUNE_WORKLOAD",
                      planned.workload));
    }
  }

  void take_step(Experiment& experiment, const Job& job, const ProblemRecord& record,
                 const std::function<double()>& time_left, Progress& progress) {
    const auto entry = job.entries.empty() ? std::nullopt : std::optional(entry_for(job, record, machine_));
    TuningPlan plan = tuning_plan(request_, job, kind_of(job.workload->spec()), record.id, entry ? &*entry : nullptr,
                                  journal_.state(), request_.wants_fresh_workers() && assignment_.is_supervised);
    plan.seconds_left = time_left;
    plan.on_measured = [&](const Measurement& measurement, double done) { progress.measured(measurement, done); };
    // Ranks that share CPUs wait for one another all the time, and there is a warning of that.
    plan.seconds_delayed = [&] {
      return watchdog_.seconds_stopped() + (assignment_.oversubscribed ? 0 : cpu_wait_.seconds());
    };
    if (step_for(record, job) != Step::add_process || !add_this_process(experiment, record.id, plan, journal_))
      tune_problem(experiment, record.id, plan, journal_);
  }

  // The record of the problem that the set-up has led to.
  const ProblemRecord& record_findings(const ProblemId& planned, const Setup& setup) {
    ProblemId id = planned;
    id.problem = whole_problem(setup);
    if (id.problem != planned.problem || journal_.state().find_planned(planned)->planned)
      journal_.found(id, planned.problem, setup.findings->files);
    return *journal_.state().find(id);
  }

  const Request& request_;
  const Assignment& assignment_;
  Machine machine_;
  JournalWriter journal_;
  Watchdog& watchdog_;
  CpuWait cpu_wait_;
  bool has_warned_of_mpi_ = false;
};

void follow_tasks(const Request& request, const std::vector<Task>& tasks, Watchdog& watchdog) {
  // Rank 0 times configs out. This limit is for a launcher that lets the others wait for a dead rank 0.
  const auto stay_alive = [&] { watchdog.allow(setup_seconds(request) + 10); };
  while (true) {
    stay_alive();
    std::string next;
    world().broadcast(next);
    if (next.empty()) return;
    const Task& task = tasks.at(std::stoul(next));
    try {
      with_experiment(request, *task.job, *task.problem,
                      [&](Experiment& local, Setup& /*setup*/) { follow(local, broadcast_to_world, stay_alive); });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): rank 0 got the same, and says what follows
    }
  }
}

// What the user asks for, but never more than the rank has CPUs. Without it an exchange gets one thread, and a kernel
// all. That is decided for the whole program, so that any of its workloads can share a folder.
int threads_per_rank(const Placement& placement) {
  const bool has_kernels = std::ranges::any_of(workloads(), [](const Workload& workload) {
    return workload.spec().family == Family::mpi && !kind_of(workload.spec()).communicates();
  });
  const double threads = asked_threads().value_or(has_kernels ? placement.cpus_per_rank : 1);
  return static_cast<int>(std::clamp<double>(threads, 1, placement.cpus_per_rank));
}

}  // namespace

void measure_alone(const Plan& plan, const Assignment& assignment, std::FILE* progress) {
  const Runtime runtime(plan.request.kokkos_flags);
  // Kokkos has picked this rank's device. A workload that starts MPI itself must not join ranks with other problems.
  if (assignment.is_share) forget_launcher();
  check_plan(plan, 1);
  before_mpi_abort(FaultNote::note_mpi_abort);
  Watchdog watchdog(assignment.folder, plan.request.timeout_seconds);
  Worker(plan.request, assignment, describe_machine(plan, assignment, nullptr), watchdog).run(tasks_of(plan), progress);
}

void measure_together(const Plan& plan, Assignment assignment, const Placement& placement, std::FILE* progress) {
  const Request& request = plan.request;
  assignment.stage = Stage::together;
  assignment.oversubscribed = placement.oversubscribed;
  const int threads = threads_per_rank(placement);
  const Runtime runtime(request.kokkos_flags, threads);
  on_each_host_thread([&](int thread) {
    run_on(placement.oversubscribed
               ? placement.cpus
               : std::vector{placement.cpus[thread * placement.cpus.size() / threads % placement.cpus.size()]});
  });
  assignment.ranks_on_gpu = ranks_on_gpu(backend().gpu_id);
  world().together([&] { check_plan(plan, backend().is_host() ? placement.ranks_on_node : assignment.ranks_on_gpu); });
  before_mpi_abort(FaultNote::note_mpi_abort);
  Watchdog watchdog(assignment.folder, request.timeout_seconds, assignment.is_supervised);
  world().together([&] {
    if (world().rank() != 0) return follow_tasks(request, tasks_of(plan), watchdog);
    try {
      Worker(request, assignment, describe_machine(plan, assignment, &placement), watchdog)
          .run(tasks_of(plan), progress);
    } catch (...) {
      Worker::announce("");
      throw;
    }
    Worker::announce("");
  });
}

}  // namespace teamtune
