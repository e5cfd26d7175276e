#include "run/worker.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/memory.hpp>
#include <teamtune/text.hpp>
#include <teamtune/tuning.hpp>

#include "kokkos/runtime.hpp"
#include "run/machine.hpp"
#include "run/progress.hpp"
#include "run/timed_experiment.hpp"
#include "team/space.hpp"

namespace teamtune {
namespace {

// Making the data and the reference may rightly take far longer than a launch.
double setup_seconds(const RunOptions& options) { return std::max(600.0, 60 * options.timeout_seconds); }

void check_plan(const Plan& plan) {
  check_limits(plan, [](const Job& job) { return config_axes(*job.workload, job.replaced, backend()); });
  for (const Job& job : plan) {
    const auto& memory = job.workload->spec().memory;
    if (!memory || job.problems.empty()) continue;
    const Settings& largest = *std::ranges::max_element(job.problems, {}, memory);
    require_memory(job.workload->name() + ' ' + largest.text(), memory(largest));
  }
}

bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         std::string_view(error.what()).find("to allocate") != std::string_view::npos;
}

// Runs the workload's function, which hands `use` the experiment. Throws Skip when that function fails.
void with_experiment(const RunOptions& options, const Job& job, const Settings& problem,
                     const std::function<void(Experiment&)>& use) {
  bool used = false;
  const auto note_and_use = [&](Experiment& experiment) {
    used = true;
    use(experiment);
  };
  try {
    job.workload->spec().run({.workload = job.workload,
                              .problem = problem,
                              .replaced = job.replaced,
                              .seed = options.seed,
                              .cold_cache = options.cold_cache,
                              .use = note_and_use});
  } catch (const InputError&) {
    throw;
  } catch (const RunError&) {
    throw;
  } catch (const std::exception& error) {
    require_healthy_device();
    // What escapes a config's own checks is a crash, and the journal has that config in flight.
    if (used) std::terminate();
    if (is_out_of_memory(error))
      throw InputError(fmt::format("{} {} does not fit in memory", job.workload->name(), problem.text()));
    throw Skip(std::string(trim(error.what())));
  }
  if (!used) throw InputError(fmt::format("workload {} never calls tune()", job.workload->name()));
}

class Worker {
 public:
  explicit Worker(const RunOptions& options)
      : options_(options),
        machine_(describe_machine(options)),
        journal_(options.journal()),
        watchdog_(options.fault_note()) {
    journal_.acquire();
    require_same_machine(journal_.state(), machine_, options.out);
    journal_.machine(machine_);
  }

  void run(const Plan& plan) {
    std::vector<std::pair<const Job*, ProblemId>> open;
    std::size_t finished = 0;
    for (const Job& job : plan) {
      for (const Settings& problem : job.problems) {
        ProblemId id{.machine = machine_.id, .workload = job.workload->name(), .problem = problem};
        const ProblemRecord* record = journal_.state().find(id);
        if (record != nullptr && record->finished.contains(job.request)) {
          ++finished;
        } else if (record == nullptr || record->abandoned.empty()) {
          open.emplace_back(&job, std::move(id));
        }
      }
    }
    Progress progress(stdout, options_.terminal, open.size());
    if (options_.earlier_workers == 0) {
      for (const std::string& warning : machine_.warnings) progress.say("warning: " + warning);
      if (finished > 0)
        progress.say(fmt::format("{} of {} problems are already in {}", finished, finished + open.size(),
                                 options_.journal().string()));
    }
    for (const auto& [job, id] : open) run_problem(*job, id, progress);
  }

 private:
  void run_problem(const Job& job, const ProblemId& id, Progress& progress) {
    const TuningPlan plan{
        .effort = options_.quick ? Effort::quick() : Effort(),
        .seed = options_.seed,
        .request = job.request,
        .make_search = [&](const Space& space) { return random_search(space, options_.seed); },
        .on_measured = [&](const Measurement& measurement, double done) { progress.measured(measurement, done); }};
    progress.start_problem(id.text());
    journal_.setup(id);
    watchdog_.allow(setup_seconds(options_));
    try {
      with_experiment(options_, job, id.problem, [&](Experiment& experiment) {
        TimedExperiment timed(experiment, watchdog_, options_.timeout_seconds);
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
  Watchdog watchdog_;
};

}  // namespace

void run_worker(const RunOptions& options) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A sweep may crash hundreds of times, and each core file would hold the whole problem.
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);

  const Plan plan = make_plan(options);
  const Runtime runtime(options.kokkos_flags);
  check_plan(plan);
  Worker(options).run(plan);
}

void run_dry(const RunOptions& options, const Plan& plan) {
  const Runtime runtime(options.kokkos_flags);
  check_plan(plan);
  std::size_t total = 0;
  for (const Job& job : plan) {
    for (const Settings& problem : job.problems) {
      with_experiment(options, job, problem, [&](Experiment& experiment) {
        const Space space = experiment.space();
        const std::size_t legal = std::ranges::count(space, "", &Candidate::skip_reason);
        fmt::print("{} {}: {} configs to measure, {} skipped\n", job.workload->name(), problem.text(), legal,
                   space.size() - legal);
        total += legal;
      });
    }
  }
  fmt::print("{} configs in all on {}; nothing was measured or written\n", total, backend().name);
}

}  // namespace teamtune
