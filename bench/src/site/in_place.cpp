#include "site/in_place.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <teamtune/escape.hpp>

#include "kinds/kind.hpp"
#include "platform/clock.hpp"
#include "site/bystanders.hpp"
#include "site/reference.hpp"

namespace teamtune {
namespace {

std::optional<detail::Tolerance> tolerance_of(const detail::Site& site, const Request& request) {
  if (request.tolerance.empty()) return site.tolerance;
  return tolerance(request.tolerance.front(), request.tolerance.back());
}

// What it has changed cannot be put back, so the application must start again. The supervisor blames the config.
void die_if_changed(const Bystanders& bystanders) {
  const std::string changed = bystanders.changed();
  if (changed.empty()) return;
  fmt::print(stderr, "it changed {}\n", printable(changed));
  std::abort();
}

class InPlace {
 public:
  InPlace(const SiteTask& task, const SitePlan& plan, JournalWriter& journal)
      : task_(task),
        plan_(plan),
        journal_(journal),
        bystanders_(task.site.outputs),
        reference_(task.site, tolerance_of(task.site, plan.request)) {}

  /// The one launch that counts. Returns the other Views that it changed, as `Bystanders::changed` does.
  std::string launch_own_policy() {
    Stopwatch watch;
    task_.site.launch_default();
    fence();
    own_seconds_ = watch.lap();
    reference_.keep();
    std::string changed = bystanders_.changed();
    checking_seconds_ = watch.lap();
    return changed;
  }

  bool tune(const std::filesystem::path& folder) {
    // An application's kernel, or a pass over all its memory, may rightly take longer than a workload's.
    constexpr double slowest_factor = 30;
    const double timeout = std::max(plan_.request.timeout_seconds, slowest_factor * (own_seconds_ + checking_seconds_));
    journal_.setup(task_.id);
    Watchdog watchdog(folder, timeout);
    watchdog.allow(10 * timeout);
    const bool can_check = reference_.calibrate();
    die_if_changed(bystanders_);
    if (!can_check) return false;

    take_site_step(task_, plan_, make_spec(), journal_, watchdog, timeout);
    if (const std::string changed = bystanders_.changed(); !changed.empty()) {
      withdraw(task_.id, "some of its launches change " + changed, journal_);
      throw RunError(fmt::format("tuning {} changed {}; this run's results would be wrong", task_.id.text(), changed));
    }
    return true;
  }

 private:
  // A pass over all other Views is slow, and so follows only the launches that the loop asks to have poisoned.
  detail::KernelSpec make_spec() {
    const auto check = [this] {
      if (std::exchange(is_poisoned_, false)) die_if_changed(bystanders_);
      return reference_.mismatch();
    };
    return {.checks = {{.poison = [this] { is_poisoned_ = true; }, .check = check}},
            .reset = [this] { reference_.restore_start(); },
            .work = {},
            .facts = reference_.facts()};
  }

  const SiteTask& task_;
  const SitePlan& plan_;
  JournalWriter& journal_;
  Bystanders bystanders_;
  Reference reference_;
  double own_seconds_ = 0;
  double checking_seconds_ = 0;
  bool is_poisoned_ = false;
};

}  // namespace

Workload workload_of(const detail::Site& site) {
  WorkloadSpec spec{.name = site.label, .run = {}, .kind = site.policy.kind};
  site.policy.kind->declare(spec);
  for (const Axis& option : site.options) {
    if (find_axis(spec.config_axes, option.name) != nullptr)
      throw InputError(
          fmt::format("site {} already has an axis {}; give the option another name", site.label, option.name));
    spec.config_axes.push_back(option);
  }
  Workload workload(std::move(spec));
  site.policy.declare(workload);
  return workload;
}

void withdraw(const ProblemId& id, const std::string& reason, JournalWriter& journal) {
  if (const ProblemRecord* record = journal.state().find(id); record != nullptr && !record->measurements().empty())
    journal.measurement(id, {.config = record->default_config, .status = Status::skipped, .reason = reason});
  journal.abandoned(id, reason);
}

bool tune_in_place(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal) {
  fence();
  std::optional<InPlace> in_place;
  try {
    if (const ProblemRecord* record = journal.state().find(task.id)) require_working_default(*record);
    in_place.emplace(task, plan, journal);
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
    task.site.launch_default();
    return true;
  }
  if (const std::string changed = in_place->launch_own_policy(); !changed.empty()) {
    withdraw(task.id, "it changes " + changed, journal);
    return true;
  }
  try {
    if (std::ranges::count(task.site.outputs, detail::SiteOutput::Role::workspace, &detail::SiteOutput::role) ==
        std::ssize(task.site.outputs))
      throw Skip("it has no writes() and no result, so a wrong config could win");
    if (in_place->tune(folder)) return true;
    journal.interrupted();
    return false;
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
    return true;
  }
}

}  // namespace teamtune
