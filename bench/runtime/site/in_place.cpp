#include "runtime/site/in_place.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <teamtune/escape.hpp>

#include "journal/roles.hpp"
#include "launch/kind.hpp"
#include "runtime/measure/wrapped.hpp"
#include "verify/freedom.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {
namespace {

// A site's kernel as the tuner may use it: its configs limited to those that are open, and checked on one launch.
class InPlace final : public WrappedExperiment {
 public:
  InPlace(Experiment& kernel, const SiteTask& task, const Request& request, TrialLaunch& launch, JournalWriter& journal)
      : WrappedExperiment(kernel), task_(task), request_(request), launch_(launch), journal_(journal) {}

  Space space() override {
    Space space = inner_.space();
    for (Candidate& candidate : space) {
      if (candidate.skip_reason.empty()) limit(candidate);
    }
    return space;
  }
  std::unique_ptr<Trial> prepare(const Settings& config) override {
    return std::make_unique<CheckedTrial>(*this, inner_.prepare(config), config);
  }

 private:
  class CheckedTrial final : public WrappedTrial {
   public:
    CheckedTrial(InPlace& site, std::unique_ptr<Trial> inner, Settings config)
        : WrappedTrial(std::move(inner)), site_(site), config_(std::move(config)) {}

    // A pass over all other Views is slow, and so follows only the launches that the loop asks to have poisoned.
    void poison() override { is_poisoned_ = true; }
    std::string check() override {
      if (std::exchange(is_poisoned_, false)) site_.die_if_it_scribbles(*inner_, config_);
      return site_.fault_of(config_);
    }

   private:
    InPlace& site_;
    Settings config_;
    bool is_poisoned_ = false;
  };

  void limit(Candidate& candidate) const {
    const detail::Departure departure = task_.site.policy.departure(candidate.config);
    candidate.skip_reason = why_forbidden(task_.site, departure, request_.bitwise);
    if (candidate.skip_reason.empty() && launch_.reference().is_unsteady_with(departure))
      candidate.skip_reason = unsteady_reason;
    if (!departure.needs_opening || !candidate.skip_reason.empty()) return;
    if (task_.opens_team_shape) {
      candidate.facts.set(only_build_fact, build_);
    } else if (task_.entry) {
      candidate.skip_reason = "the site's team shape is not open";
    } else {
      candidate.facts.set(needs_fact,
                          "if the kernel is right for every team shape: add teamtune::any_team_shape() at the site, or "
                          "tune with --any-team-shape");
    }
  }

  // What it has changed cannot be put back, so the application must start again. The supervisor blames a config for its
  // second death, and this one has done it twice already.
  void die_if_it_scribbles(Trial& trial, const Settings& config) const {
    const std::string changed = launch_.scribbled_by([&] { trial.run(1); });
    if (changed.empty()) return;
    journal_.vanished(Status::crashed, "it changed " + changed);
    journal_.begin(config);
    fmt::print(stderr, "it changed {}\n", printable(changed));
    std::abort();
  }

  // A config whose sums may only have cancelled passes here. If it wins, other launches must clear it.
  std::string fault_of(const Settings& config) {
    const Reference& reference = launch_.reference();
    const Deviation found = reference.deviation();
    const detail::Departure departure = task_.site.policy.departure(config);
    if (found.level == Deviation::Level::wrong) return found.text;
    const bool differs = found.level != Deviation::Level::none;
    if (!reference.repeats_exactly() || !departure.reorders) return {};
    const std::uint64_t bits = differs ? reference.fingerprint() : 0;
    if ((differs && departure.varies) || fingerprints_.try_emplace(config.key(), bits).first->second != bits)
      throw Skip(unsteady_reason);
    return {};
  }

  const SiteTask& task_;
  const Request& request_;
  TrialLaunch& launch_;
  JournalWriter& journal_;
  std::string build_ = task_.opens_team_shape ? build_identity(task_.site) : "";

  std::map<std::string, std::uint64_t> fingerprints_;
};

// False when the launch can tell nothing.
bool tune_on(TrialLaunch& launch, const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
             JournalWriter& journal) {
  Reference& reference = launch.reference();
  if (reference.checked().empty()) throw Skip("it has no writes() and no result, so a wrong config could win");
  // An application's kernel, or a pass over all its memory, may rightly take longer than a workload's.
  constexpr double slowest_factor = 30;
  const double timeout = std::max(plan.request.timeout_seconds, slowest_factor * launch.seconds());
  journal.setup(task.id);
  Watchdog watchdog(folder, timeout);
  watchdog.allow(10 * timeout);
  const std::string erratic = reference.measure_repeats();
  const bool is_telling = erratic.empty() && reference.make_telling();
  launch.require_other_views_unchanged();
  if (!erratic.empty()) throw LeftAlone(erratic);
  if (!is_telling) return false;

  detail::KernelSpec spec{
      .checks = {}, .reset = [&] { reference.restore_start(); }, .work = {}, .facts = reference.facts()};
  spec.facts.set(kernel_fact, kernel_identity(task.site));
  take_site_step(task, plan, spec, journal, watchdog, timeout, [&](Experiment& kernel) {
    return std::make_unique<InPlace>(kernel, task, plan.request, launch, journal);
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

bool tune_in_place(const SiteTask& task, const SitePlan& plan, const std::filesystem::path& folder,
                   JournalWriter& journal) {
  fence();
  std::optional<TrialLaunch> launch;
  try {
    if (const ProblemRecord* record = journal.state().find(task.id)) require_working_default(*record);
    launch.emplace(task.site, plan.strictness());
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
    task.site.launch_default();
    return true;
  }
  try {
    launch->launch_own_policy();
    if (tune_on(*launch, task, plan, folder, journal)) return true;
    journal.interrupted();
    return false;
  } catch (const LeftAlone& reason) {
    withdraw(task.id, reason.what(), journal);
  } catch (const Skip& skip) {
    journal.abandoned(task.id, skip.what());
  }
  return true;
}

}  // namespace teamtune
