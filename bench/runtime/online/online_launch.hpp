#pragma once

// One launch of an online tuner's kernel, as a site. The run is the user's own, and is not thrown away as those of
// `tune` are, so the kernel is repeated only where all that it changes can be put back.

#include <functional>
#include <optional>
#include <teamtune/detail/online.hpp>

#include "measure/experiment.hpp"
#include "verify/trial_launch.hpp"

namespace teamtune {

class OnlineLaunch {
 public:
  /// Launches the default once, and leaves that launch's output as it dies. Collective. The program's own
  /// variables are on the stack from `frame` up.
  OnlineLaunch(const Setup& setup, const LaunchFactory& factory, const Ranks& ranks, FarViews& far_views,
               const void* frame);

  /// Why no config can be tried on this launch, on some rank; empty when any can.
  const std::string& obstacle() const { return obstacle_; }
  /// Calls `use` with the kernel, whose trials are collective. They may throw LeftAlone.
  void try_configs(const std::function<void(Experiment&)>& use);
  /// Of the latest trial: whether its output is within the tolerance, with no number in doubt.
  bool is_beyond_doubt() { return trial_->reference().deviation().level <= Deviation::Level::rounding; }

 private:
  std::string hold(FarViews& far_views, const void* frame);

  const Setup& setup_;
  const LaunchFactory& factory_;
  const Ranks& ranks_;
  detail::Site site_;
  std::optional<TrialLaunch> trial_;
  std::string obstacle_;
};

}  // namespace teamtune
