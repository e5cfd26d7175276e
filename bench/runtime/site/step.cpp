#include "runtime/site/step.hpp"

#include <fmt/format.h>

#include <teamtune/escape.hpp>

#include "measure/processes.hpp"
#include "platform/clock.hpp"
#include "platform/cpu_wait.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/tuning_plan.hpp"
#include "runtime/measure/watched_experiment.hpp"

namespace teamtune {
namespace {

void search_or_confirm(Experiment& experiment, const SiteTask& task, const SitePlan& site_plan, JournalWriter& journal,
                       const Watchdog& watchdog) {
  const Request& request = site_plan.request;
  std::optional<TableRow> entry = task.entry;
  // That entry gives an application its own policy, whatever that has become.
  if (entry && entry->best == entry->default_config) entry->best = experiment.space().front().config;
  TuningPlan plan = tuning_plan(request, task.job, *task.site.policy.kind, task.id, entry ? &*entry : nullptr,
                                journal.state(), request.wants_fresh_workers());
  plan.roles = [of_kind = plan.roles](const Space& space) {
    Roles roles = of_kind(space);
    roles.needs_proof = true;
    return roles;
  };
  // Nobody knows how many sites are still to come.
  if (request.budget_seconds > 0)
    plan.seconds_left = [end = (seconds_now() + site_plan.end_of_tuning) / 2] { return end - seconds_now(); };
  CpuWait cpu_wait;
  plan.seconds_delayed = [&] { return watchdog.seconds_stopped() + cpu_wait.seconds(); };
  plan.on_measured = [&](const Measurement& /*latest*/, double /*done*/) {
    require_working_default(*journal.state().find(task.id));
  };
  if (task.step != Step::add_process || !add_this_process(experiment, task.id, plan, journal))
    tune_problem(experiment, task.id, plan, journal);
}

}  // namespace

void require_working_default(const ProblemRecord& record) {
  const Measurement* own = record.find(record.default_config);
  if (own == nullptr || own->status == Status::ok || record.to_retry.contains(own->config.key())) return;
  if (own->status == Status::skipped) throw Skip(own->reason);
  throw Skip(fmt::format("its own {} {}: {}", own->config.find("variant") == nullptr ? "policy" : "variant",
                         own->status == Status::wrong ? "does not repeat" : "failed", own->reason));
}

void take_site_step(const SiteTask& task, const SitePlan& plan, const detail::KernelSpec& spec, JournalWriter& journal,
                    Watchdog& watchdog, double timeout_seconds,
                    const std::function<std::unique_ptr<Experiment>(Experiment&)>& wrap) {
  fmt::print(stderr, "{}{} {}\n", site_progress_prefix, task.step == Step::search ? "measuring" : "confirming",
             printable(task.id.text()));
  Setup setup{.workload = task.job.workload,
              .problem = task.id.problem,
              .replaced = task.job.replaced,
              .seed = plan.request.seed,
              .cold_cache = plan.request.cold_cache,
              .use = {},
              .host_cache_bytes = plan.cache_bytes};
  if (task.entry) setup.extra_configs = configs_of(*task.entry, setup.workload->spec());
  setup.use = [&](Experiment& experiment, bool /*verifies*/) {
    const auto wrapped = wrap ? wrap(experiment) : nullptr;
    WatchedExperiment watched(wrapped ? *wrapped : experiment, watchdog, timeout_seconds);
    search_or_confirm(watched, task, plan, journal, watchdog);
  };
  task.site.policy.tune(setup, spec);
}

}  // namespace teamtune
