#include "runtime/measure/driver.hpp"

#include <algorithm>

#include "journal/failures.hpp"
#include "launch/kind.hpp"
#include "measure/borrowing.hpp"
#include "measure/tuning.hpp"
#include "platform/clock.hpp"
#include "search/search.hpp"
#include "table/entry_status.hpp"
#include "table/table.hpp"

namespace teamtune {
namespace {

class WatchedTrial final : public WrappedTrial {
 public:
  WatchedTrial(std::unique_ptr<Trial> inner, const Watch& watch) : WrappedTrial(std::move(inner)), watch_(watch) {}

  void poison() override { watched().poison(); }
  double run(std::int64_t launches) override { return watch_.sampler(watched(), launches); }
  std::string check() override { return watched().check(); }
  Settings facts() override { return watched().facts(); }

 private:
  Trial& watched() {
    watch_.watchdog.allow(watch_.timeout_seconds);
    return *inner_;
  }

  const Watch& watch_;
};

std::unique_ptr<Search> search_for(const Request& request, const ProblemStep& task, const Space& space,
                                   const Roles& roles, const Journal& journal) {
  if (task.entry) return challenge(space, *task.entry, request.challengers, request.seed, roles);
  // No model predicts one algorithm from another, so a small space of them is measured whole.
  constexpr std::size_t small_space = 64;
  if (request.command == "sweep" || (!roles.subgroup_axis.empty() && space.size() <= small_space))
    return random_search(space, {space.front().config}, request.seed);
  const std::vector starts{space.front().config};
  auto search = request.random_search ? random_search(space, starts, request.seed)
                                      : guided_search(space, starts, request.seed, roles,
                                                      precedents_for(*journal.find(task.id), journal.problems()));
  return until_stalled(std::move(search), space);
}

}  // namespace

std::unique_ptr<Trial> WatchedExperiment::prepare(const Settings& config) {
  if (!watch_) return inner_.prepare(config);
  watch_->watchdog.allow(watch_->timeout_seconds);
  return std::make_unique<WatchedTrial>(inner_.prepare(config), *watch_);
}

Driver::Driver(const Request& request, JournalWriter& journal, std::optional<Watch> watch, bool is_last_process)
    : request_(request), journal_(journal), watch_(std::move(watch)), is_last_process_(is_last_process) {
  if (watch_ && !watch_->shares_cpus) cpu_wait_.emplace();
}

Effort Driver::effort_for(const Job& job) const {
  const Effort effort = job.workload->spec().kind->effort(request_.quick, request_.command == "sweep");
  return request_.wants_fresh_workers() && !is_last_process_ ? effort.for_one_of_several() : effort;
}

void Driver::take_step(Experiment& experiment, const ProblemStep& task) {
  const WorkloadSpec& spec = task.job.workload->spec();
  TuningPlan plan{
      .effort = effort_for(task.job), .seed = request_.seed, .request = task.job.request, .make_search = {}};
  plan.roles = [&](const Space& space) {
    Roles roles = spec.kind->roles(spec, space, backend());
    roles.is_ceiling = spec.is_ceiling;
    roles.needs_proof = task.needs_proof;

    return roles;
  };
  plan.make_search = [&](const Space& space) {
    return search_for(request_, task, space, plan.roles(space), journal_.state());
  };
  plan.cpp = [&](const Measurement& finalist) { return spec.kind->cpp(spec, task.id.problem, finalist); };
  plan.on_measured = task.on_measured;
  if (task.entry) plan.incumbent = task.entry->best;
  if (request_.budget_seconds > 0 || task.is_limited) plan.seconds_left = [&] { return task.end - seconds_now(); };
  if (watch_)
    plan.seconds_delayed = [&] { return watch_->watchdog.seconds_stopped() + (cpu_wait_ ? cpu_wait_->seconds() : 0); };

  WatchedExperiment measured(experiment, watch_);
  if (task.step != Step::add_process || !add_this_process(measured, task.id, plan, journal_))
    tune_problem(measured, task.id, plan, journal_);
}

bool Driver::borrow(Experiment& experiment, const Job& job, const ProblemRecord& record,
                    const std::vector<const ProblemRecord*>& lenders) {
  WatchedExperiment measured(experiment, watch_);
  return borrow_winners(measured, record, lenders, request_.seed, effort_for(job).settle_seconds, journal_);
}

Setup setup_for(const Request& request, const Job& job, const Settings& problem, std::size_t cache_bytes) {
  return {.workload = job.workload,
          .problem = problem,
          .replaced = job.replaced,
          .seed = request.seed,
          .cold_cache = request.cold_cache,
          .use = {},
          .host_cache_bytes = cache_bytes};
}

Step next_step(const ProblemRecord& record, const Request& request, const std::string& digest, bool may_search,
               bool has_time_to_spare) {
  if (!record.abandoned.empty()) return Step::none;
  if (may_search && (!record.finished.contains(digest) || !record.to_retry.empty())) return Step::search;
  if (!wants_another_process(record, has_time_to_spare)) return Step::none;
  if (!record.confirmation_is_current) return Step::search;
  return request.wants_fresh_workers() ? Step::add_process : Step::none;
}

void reopen(const ProblemRecord& record, const Request& request, JournalWriter& journal) {
  if (request.retry_failed && std::ranges::any_of(record.measurements(), was_fatal)) journal.retry(record.id);
  // One that was stopped in its search, or between two processes, just goes on.
  if (record.finished.empty()) return;
  if (request.wants_fresh_workers() && wants_another_process(record, false)) return;
  if (const auto entry = make_entry(journal.state(), record); entry && entry->is_undecided())
    journal.reopened(record.id);
}

}  // namespace teamtune
