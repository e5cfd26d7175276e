#include "runtime/site/step.hpp"

#include <fmt/format.h>

#include "platform/clock.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/entry_here.hpp"
#include "support/escape.hpp"

namespace teamtune {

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
  fmt::print(stderr, "{}{} {}{}\n", site_progress_prefix, task.step == Step::search ? "measuring" : "confirming",
             printable(task.id.text()), task.progress);
  Setup setup = setup_for(plan.request, task.job, task.id.problem, plan.cache_bytes);
  if (task.entry) setup.extra_configs = configs_of(*task.entry, setup.workload->spec());
  setup.use = [&](Experiment& experiment, bool /*verifies*/) {
    const auto wrapped = wrap ? wrap(experiment) : nullptr;
    Experiment& measured = wrapped ? *wrapped : experiment;
    const auto after_each = [&](const Measurement& /*latest*/, double /*done*/) {
      require_working_default(*journal.state().find(task.id));
    };

    ProblemStep step{.job = task.job,
                     .id = task.id,
                     .step = task.step,
                     .entry = task.entry,
                     .end = task.end,
                     .is_limited = plan.is_limited,
                     .on_measured = after_each,
                     .needs_proof = true};
    // That entry gives an application its own policy, whatever that has become.
    if (step.entry && step.entry->best == step.entry->default_config)
      step.entry->best = measured.space().front().config;
    Driver(plan.request, journal, Watch{.watchdog = watchdog, .timeout_seconds = timeout_seconds})
        .take_step(measured, step);
  };
  task.site.policy.tune(setup, spec);
}

}  // namespace teamtune
