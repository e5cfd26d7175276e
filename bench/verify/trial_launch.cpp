#include "verify/trial_launch.hpp"

#include "platform/clock.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

[[noreturn]] void leave_for_others(const std::string& changed) {
  throw LeftAlone("another thread, a message or some config changes " + changed + " while it runs");
}

}  // namespace

void TrialLaunch::launch_own_policy() {
  Stopwatch watch;
  site_.launch_default();
  fence();
  reference_.keep();
  const std::string changed = undeclared_.changed();
  seconds_ = watch.lap();
  if (changed.empty()) return;
  if (undeclared_.change_by_themselves(seconds_)) leave_for_others(changed);
  throw LeftAlone("it changes " + changed);
}

std::string TrialLaunch::scribbled_by(const std::function<void()>& launch_again) {
  std::string changed = undeclared_.changed();
  for (int repeat = 0; repeat < 2 && !changed.empty(); ++repeat) {
    if (undeclared_.change_by_themselves(seconds_)) leave_for_others(changed);
    launch_again();
    if (undeclared_.changed().empty()) leave_for_others(changed);
  }
  return changed;
}

void TrialLaunch::require_other_views_unchanged() {
  if (const std::string changed = undeclared_.changed(); !changed.empty()) leave_for_others(changed);
}

}  // namespace teamtune
