#include "run/worker/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "journal/failures.hpp"
#include "measure/borrowing.hpp"
#include "measure/verdict.hpp"
#include "mpi/world.hpp"
#include "run/plan/findings.hpp"
#include "run/plan/table_entries.hpp"
#include "run/supervisor/factory_note.hpp"
#include "run/worker/assignment.hpp"
#include "run/worker/open_range.hpp"
#include "run/worker/progress.hpp"
#include "run/worker/sampler.hpp"
#include "run/worker/setup.hpp"
#include "runtime/measure/conditions.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/leader.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

// Making the data and the reference may rightly take far longer than a launch.
double setup_seconds(const Request& request) { return std::max(600.0, 60 * request.timeout_seconds); }

// Tells the other ranks which task is next; empty for none.
void announce(std::string task) { world().broadcast(task); }

// The one process that decides and writes: a lone worker, or rank 0.
class Worker {
 public:
  Worker(const Plan& plan, const Assignment& assignment, Machine machine, Watchdog& watchdog)
      : request_(plan.request),
        tasks_(plan.tasks()),
        ranges_(OpenRange::all_in(plan)),
        assignment_(assignment),
        machine_(std::move(machine)),
        journal_(journal_file(assignment.folder)),
        watchdog_(watchdog),
        driver_(request_, journal_,
                Watch{.watchdog = watchdog,
                      .timeout_seconds = request_.timeout_seconds,
                      .sampler = sample_as_benchmark,
                      .shares_cpus = assignment.oversubscribed},
                !assignment.is_supervised) {
    journal_.acquire();
    require_same_machine(journal_.state(), machine_, request_.out);
    journal_.machine(machine_);
  }

  void run(std::FILE* out) {
    const auto [open, finished] = take_stock();
    Progress progress(out, assignment_.terminal, open.size() + room_in_ranges(), assignment_.pass.number);
    if (assignment_.earlier_workers == 0) {
      for (const std::string& warning : machine_.warnings) progress.say("warning: " + warning);
      if (finished > 0)
        progress.say(fmt::format("{} of {} problems are already in {}", finished, tasks_.size(),
                                 journal_file(assignment_.folder).string()));
    }
    for (std::size_t left = open.size(); const std::size_t i : open) {
      if (assignment_.pass.number > 0 && is_past(request_, assignment_.pass.end)) return;
      tune(i, room_in_ranges() + left--, progress);
    }
    if (assignment_.pass.number > 0) return;
    for (const OpenRange& range : ranges_) fill(range, progress);
  }

 private:
  struct Stock {
    std::vector<std::size_t> open;
    std::size_t finished = 0;
  };

  Stock take_stock() {
    std::set<std::size_t> optional;
    for (const OpenRange& range : ranges_)
      std::ranges::copy(range.inner_problems(), std::inserter(optional, optional.end()));
    Stock stock;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const ProblemRecord* record = record_of_(i);
      if (record == nullptr ? optional.contains(i) : !record->abandoned.empty()) continue;
      // Only the first pass looks for files that have changed.
      if (record == nullptr || (assignment_.pass.number == 0 && !has_same_input(*record))) {
        stock.open.push_back(i);
        continue;
      }
      if (assignment_.earlier_workers == 0) reopen(*record, request_, journal_);
      if (step_for(*record, *tasks_[i].job) == Step::none) {
        ++stock.finished;
      } else {
        stock.open.push_back(i);
      }
    }
    return stock;
  }

  std::size_t room_in_ranges() const {
    std::size_t room = 0;
    for (const OpenRange& range : ranges_) room += assignment_.pass.number == 0 ? range.room(record_of_) : 0;
    return room;
  }

  void fill(const OpenRange& range, Progress& progress) {
    // However small the budget, a command that is repeated must get further.
    const auto has_time = [&] { return !has_tuned_ || !is_past(request_, assignment_.pass.end); };
    for (std::vector<OpenRange::Errand> errands; has_time() && !(errands = range.next(record_of_)).empty();) {
      for (const auto& [problem, lenders] : errands) {
        if (!has_time()) break;
        lenders.empty() ? tune(problem, room_in_ranges(), progress) : borrow(problem, lenders, progress);
      }
    }
    progress.say(range.outcome(record_of_));
  }

  void borrow(std::size_t problem, const std::vector<std::size_t>& from, Progress& progress) {
    std::vector<const ProblemRecord*> lenders;
    std::vector<Settings> configs;
    for (const ProblemRecord* own = record_of_(problem); const std::size_t i : from) {
      const ProblemRecord* lender = record_of_(i);
      if (lender->confirmation.empty()) continue;
      if (winner_of(*lender).config == winner_of(*own).config) {
        journal_.borrowed(own->id, {.from = lender->id.problem});
      } else {
        lenders.push_back(lender);
        configs.push_back(winner_of(*lender).config);
      }
    }
    if (lenders.empty()) return;
    set_up(problem, configs, [&](Experiment& experiment, const ProblemRecord& record) {
      const Job& job = *tasks_[problem].job;
      if (record.confirmation.empty() || !driver_.borrow(experiment, job, record, lenders))
        take_step(experiment, job, record, end_of_share(request_, assignment_, room_in_ranges()), progress);
    });
  }

  Step step_for(const ProblemRecord& record, const Job& job) const {
    return next_step(record, request_, job.request, assignment_.pass.number == 0, assignment_.pass.has_time_to_spare);
  }

  void tune(std::size_t problem, std::size_t problems_left, Progress& progress) {
    const double end = end_of_share(request_, assignment_, problems_left);
    const ProblemId planned = tasks_[problem].id_on(machine_.id);
    progress.start_problem(planned.text());
    has_tuned_ = true;
    set_up(problem, {}, [&](Experiment& experiment, const ProblemRecord& record) {
      take_step(experiment, *tasks_[problem].job, record, end, progress);
    });
    if (assignment_.is_share && assignment_.pass.number == 0 && mpi_is_initialized() &&
        !std::exchange(has_warned_of_mpi_, true)) {
      progress.say(
          fmt::format("warning: {} starts MPI itself, and so runs in a world of one rank; to run it on all "
                      "ranks, add .uses_mpi() after TEAMTUNE_WORKLOAD",
                      planned.workload));
    }
  }

  // The space will have `extra_configs` even where they only repeat others.
  void set_up(std::size_t problem, const std::vector<Settings>& extra_configs,
              const std::function<void(Experiment&, const ProblemRecord&)>& use) {
    if (assignment_.stage == Stage::together) announce(std::to_string(problem));
    const Task& task = tasks_[problem];
    const ProblemId planned = task.id_on(machine_.id);
    journal_.setup(planned);
    watchdog_.allow(setup_seconds(request_));
    FactoryNote note(assignment_.folder);
    try {
      with_experiment(request_, *task.job, planned.problem, [&](Experiment& local, Setup& setup) {
        std::optional<Leader> leader;
        Experiment& experiment = assignment_.stage == Stage::together ? leader.emplace(local, world()) : local;
        const ProblemRecord& record = record_findings(planned, setup);
        setup.may_build = [&](const Settings& config) {
          const Measurement* known = record.find(config);
          if (known != nullptr && was_fatal(*known) && !record.to_retry.contains(config.key())) return false;
          note.write(config);
          return true;
        };
        std::ranges::copy(extra_configs, std::back_inserter(setup.extra_configs));
        use(experiment, record);
        watchdog_.allow(setup_seconds(request_));
      });
    } catch (const Skip& skip) {
      journal_.abandoned(planned, skip.what());
    }
  }

  void take_step(Experiment& experiment, const Job& job, const ProblemRecord& record, double end, Progress& progress) {
    driver_.take_step(experiment,
                      {.job = job,
                       .id = record.id,
                       .step = step_for(record, job),
                       .entry = job.entries.empty() ? std::nullopt : std::optional(entry_for(job, record, machine_)),
                       .end = end,
                       .on_measured = [&](const Measurement& /*latest*/, double done) { progress.measured(done); }});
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
  std::vector<Task> tasks_;
  std::vector<OpenRange> ranges_;
  const Assignment& assignment_;
  Machine machine_;
  JournalWriter journal_;
  Watchdog& watchdog_;
  Driver driver_;
  OpenRange::RecordOf record_of_ = [this](std::size_t i) {
    return journal_.state().find_planned(tasks_[i].id_on(machine_.id));
  };
  bool has_tuned_ = false;
  bool has_warned_of_mpi_ = false;
};

}  // namespace

void lead_tasks(const Plan& plan, const Assignment& assignment, Machine machine, Watchdog& watchdog,
                std::FILE* progress) {
  Worker(plan, assignment, std::move(machine), watchdog).run(progress);
}

void dismiss_followers() { announce(""); }

void follow_tasks(const Plan& plan, Watchdog& watchdog) {
  const Request& request = plan.request;
  const std::vector<Task> tasks = plan.tasks();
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
                      [&](Experiment& local, Setup& /*setup*/) { follow(local, world(), stay_alive); });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): rank 0 got the same, and says what follows
    }
  }
}

}  // namespace teamtune
