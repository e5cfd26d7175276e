#include "runtime/site/in_place.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "journal/failures.hpp"
#include "journal/roles.hpp"
#include "launch/kind.hpp"
#include "platform/call_stack.hpp"
#include "runtime/site/verified.hpp"
#include "support/escape.hpp"
#include "verify/freedom.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {
namespace {

// What has changed cannot be put back, so the application must start again.
[[noreturn]] void start_again(const std::string& why) {
  fmt::print(stderr, "{}\n", printable(why));
  std::abort();
}

// On a GPU, Kokkos's own launch runs a loop's items in any order already, and no free config can leave one out.
bool can_tune_idle_launch(const detail::Site& site) {
  return !backend().is_host() && site.options.empty() && !site.outputs.empty() && !reaches_other_memory(site);
}

// The tables of lines know best, as they see past a wrapper.
std::string source_of(const SiteTask& task) {
  if (task.share != nullptr && !task.share->source.empty()) return task.share->source;
  const auto& [file, line] = task.site.source;
  return source_text(file != nullptr ? file : task.site.kernel->file, line);
}

// False when the launch can tell nothing.
bool tune_on(TrialLaunch& launch, const SiteTask& task, bool is_first_try, const SitePlan& plan,
             const std::filesystem::path& folder, JournalWriter& journal) {
  Reference& reference = launch.reference();
  // An application's kernel, or a pass over all its memory, may rightly take longer than a workload's.
  constexpr double slowest_factor = 30;
  const double timeout = std::max(plan.request.timeout_seconds, slowest_factor * launch.seconds());
  journal.setup(task.id);
  // A kernel may not survive data that the application would never give it. After one such death, it gets none.
  const bool is_robust = deaths_on(*journal.state().find(task.id), std::nullopt).empty();
  Watchdog watchdog(folder, timeout);
  watchdog.allow(10 * timeout);
  const std::string erratic = reference.measure_repeats();
  const bool is_telling = erratic.empty() && launch.make_telling(is_robust && is_first_try);
  launch.require_other_views_unchanged();
  if (!erratic.empty()) throw LeftAlone(erratic);
  if (!is_telling && !can_tune_idle_launch(task.site)) return false;
  const std::optional<Stream> stream =
      is_robust && !backend().is_host() && !plan.request.cold_cache ? launch.try_stream() : Stream();
  if (!stream) start_again("on its own output, the kernel changed further Views");
  reference.drop_inputs();

  detail::KernelSpec spec{.checks = {}, .reset = {}, .work = {}, .facts = reference.facts()};
  spec.facts.update(kernel_facts(task.site));
  spec.facts.set(source_fact, source_of(task));
  if (task.share != nullptr) spec.facts.set(share_fact, std::ceil(1e4 * task.share->of_run) / 1e4);
  // The supervisor blames a config for its second death, and this one has done it twice already.
  const auto blame = [&](const Settings& config, const std::string& changed) {
    journal.vanished(Status::crashed, "it changed " + changed);
    journal.begin(config);
    start_again("it changed " + changed);
  };
  take_site_step(task, plan, spec, journal, watchdog, timeout, [&](Experiment& kernel) {
    return std::make_unique<VerifiedExperiment>(kernel, Verification{.site = task.site,
                                                                     .launch = launch,
                                                                     .stream = *stream,
                                                                     .is_bitwise = plan.request.bitwise,
                                                                     .opened = task.opened,
                                                                     .times_unopened = !task.entry,
                                                                     .on_scribble = blame});
  });
  launch.require_other_views_unchanged();
  return true;
}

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

std::string tune_in_place(const SiteTask& task, const SiteMemory& memory, const SitePlan& plan,
                          const std::filesystem::path& folder, JournalWriter& journal) {
  fence();
  std::optional<TrialLaunch> launch;
  try {
    if (const ProblemRecord* record = journal.state().find(task.id)) require_working_default(*record);
    add_reachable_views(memory.site, memory.far_views);
    launch.emplace(task.site, plan.strictness());
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
    task.site.launch_default();
    return {};
  }
  try {
    if (!launch->launch_own_policy(memory.far_views))
      return "it changes Views that its functor does not hold, and no later launch changed only those";
    if (tune_on(*launch, task, memory.is_first_try, plan, folder, journal)) return {};
    journal.interrupted();
    if (reaches_other_memory(task.site) && launch->reference().checked().empty())
      return "a launch changed no View, and teamtune cannot check memory that Kokkos has not allocated; at a site, "
             "name that in writes()";
    return "a launch left its outputs as it found them, within the tolerance, so no config could be checked on it; "
           "--skip N starts later, and --tolerance sets a finer one";
  } catch (const LeftAlone& reason) {
    withdraw(task.id, reason.what(), journal);
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
  }
  return {};
}

}  // namespace teamtune
