#include "runtime/online/online_launch.hpp"

#include "launch/policy_kind.hpp"
#include "platform/runtime.hpp"
#include "runtime/online/agreed.hpp"
#include "runtime/site/verified.hpp"
#include "verify/other_memory.hpp"

namespace teamtune {
namespace {

// Sees whether a CPU's kernel changes memory that is no View. What a launch of no teams changes is the doing of Kokkos,
// OpenMP and malloc.
class KernelWatch {
 public:
  KernelWatch(const BoundLaunch& own, std::string label, const void* frame)
      : own_(own), label_(std::move(label)), no_teams_(std::get<TeamShape>(own.shape())), memory_(frame) {
    no_teams_.league_size = 0;
    for (int round = 0; round < 3; ++round) {
      launch(no_teams_);
      memory_.ignore_changes();
    }
  }

  Stretches unwatched() const { return memory_.unwatched(); }

  bool launch_changes_others() {
    const detail::LaunchParts& parts = own_.launch().parts();
    if (parts.before) parts.before();
    // This leaves in freed memory what the launch itself will.
    launch(no_teams_);
    memory_.has_changed();
    launch(own_.shape());
    const bool has_changed = memory_.has_changed();
    if (parts.after) parts.after();
    return has_changed;
  }

 private:
  void launch(const detail::Shape& shape) const {
    own_.launch().parts().kernel->launch(label_, shape);
    fence();
  }

  const BoundLaunch& own_;
  std::string label_;
  TeamShape no_teams_;
  OtherMemory memory_;
};

}  // namespace

OnlineLaunch::OnlineLaunch(const Setup& setup, const LaunchFactory& factory, const Ranks& ranks, FarViews& far_views,
                           const void* frame)
    : setup_(setup), factory_(factory), ranks_(ranks), obstacle_(hold(far_views, frame)) {
  if (on_any_rank(ranks, !obstacle_.empty()) && obstacle_.empty()) obstacle_ = "another rank cannot repeat it";
}

std::string OnlineLaunch::hold(FarViews& far_views, const void* frame) {
  const Settings config = setup_.workload->default_config();
  const BoundLaunch own(factory_, config, setup_.workload->name());
  const detail::LaunchParts& parts = own.launch().parts();
  site_.launch_default = own;
  site_.policy.departure = [launch = own.launch()](const Settings& other) {
    return kind_of(launch).departure(other, launch, backend());
  };
  site_.words = parts.step_words;
  fence();
  std::optional<KernelWatch> watch;
  try {
    // Nothing watches what the steps around the kernel change.
    const bool has_pointing_steps = reaches_other_memory(site_);
    parts.kernel->add_memory(site_);
    add_reachable_views(site_, far_views);
    trial_.emplace(site_, Strictness{.tolerance = {}, .bitwise = false});
    if (backend().is_host()) watch.emplace(own, setup_.workload->name(), frame);
    // A reduction's `final` runs all the same.
    if (watch && trial_->restore_inputs()) throw Skip("it changes Views even when it has no teams");
    if (has_pointing_steps || reaches_other_memory(site_, watch ? watch->unwatched() : Stretches()))
      throw Skip("it may change memory that is no View, since it holds a pointer or a reference");
  } catch (const Skip& skip) {
    own();
    return skip.what();
  }
  bool has_changed_others = false;
  if (watch) site_.launch_default = [&] { has_changed_others = watch->launch_changes_others(); };
  try {
    const bool is_saved = trial_->launch_own_policy(far_views);
    site_.launch_default = own;
    if (!is_saved) return "it changes Views that its functor does not hold";
    if (has_changed_others) return "memory that is no View changes while it runs";
    if (trial_->reference().changes_nothing()) return "its launches change no View, so no config can be checked";
    return trial_->reference().measure_repeats();
  } catch (const LeftAlone& reason) {
    return reason.what();
  } catch (const Skip& skip) {
    return skip.what();
  }
}

void OnlineLaunch::try_configs(const std::function<void(Experiment&)>& use) {
  const auto put_back = [&](const Settings& /*config*/, const std::string& changed) {
    trial_->restore_inputs();
    throw Skip("it changed " + changed);
  };
  Setup setup = setup_;
  setup.use = [&](Experiment& kernel, bool /*verifies*/) {
    VerifiedExperiment verified(kernel, {.site = site_, .launch = *trial_, .stream = {}, .on_scribble = put_back});
    AgreedExperiment agreed(verified, ranks_);
    use(agreed);
  };
  detail::tune_launch(setup, {.checks = {}, .reset = {}, .work = {}, .facts = trial_->reference().facts()}, factory_);
}

}  // namespace teamtune
