#include "runtime/measure/driver.hpp"

#include "launch/kind.hpp"
#include "measure/borrowing.hpp"
#include "measure/processes.hpp"
#include "measure/tuning.hpp"
#include "platform/clock.hpp"
#include "search/guided_search.hpp"
#include "search/neighbours.hpp"
#include "table/entry_status.hpp"

namespace teamtune {
namespace {

std::unique_ptr<Search> search_for(const Request& request, const ProblemStep& task, const Space& space,
                                   const Roles& roles, const Journal& journal) {
  if (task.entry) return challenge(space, *task.entry, request.challengers, request.seed, roles);
  // No model predicts one algorithm from another, so a small space of them is measured whole.
  constexpr std::size_t small_space = 64;
  if (request.command == "sweep" || (!roles.subgroup_axis.empty() && space.size() <= small_space))
    return random_search(space, {space.front().config}, request.seed);
  std::vector<Settings> starts = neighbours_winners(journal, task.id);
  starts.insert(starts.begin(), space.front().config);
  auto search = request.random_search ? random_search(space, {starts.front()}, request.seed)
                                      : guided_search(space, starts, request.seed, roles);
  return until_stalled(std::move(search), space);
}

}  // namespace

Driver::Driver(const Request& request, JournalWriter& journal, std::optional<Watch> watch, bool is_last_process)
    : request_(request), journal_(journal), watch_(std::move(watch)), is_last_process_(is_last_process) {
  if (watch_ && !watch_->shares_cpus) cpu_wait_.emplace();
}

Effort Driver::effort_for(const Job& job) const {
  const Effort effort = job.workload->spec().kind->effort(request_.quick, request_.command == "sweep");
  return request_.wants_fresh_workers() && !is_last_process_ ? effort.for_one_of_several() : effort;
}

Experiment& Driver::watched(Experiment& experiment, std::optional<WatchedExperiment>& storage) const {
  return watch_ ? storage.emplace(experiment, *watch_) : experiment;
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
  if (request_.budget_seconds > 0) plan.seconds_left = [&] { return task.end - seconds_now(); };
  if (watch_)
    plan.seconds_delayed = [&] { return watch_->watchdog.seconds_stopped() + (cpu_wait_ ? cpu_wait_->seconds() : 0); };

  std::optional<WatchedExperiment> storage;
  Experiment& measured = watched(experiment, storage);
  if (task.step != Step::add_process || !add_this_process(measured, task.id, plan, journal_))
    tune_problem(measured, task.id, plan, journal_);
}

bool Driver::borrow(Experiment& experiment, const Job& job, const ProblemRecord& record,
                    const std::vector<const ProblemRecord*>& lenders) {
  std::optional<WatchedExperiment> storage;
  return borrow_winners(watched(experiment, storage), record, lenders, request_.seed, effort_for(job).settle_seconds,
                        journal_);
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

}  // namespace teamtune
