#include "verify/trial_launch.hpp"

#include <algorithm>

#include "measure/experiment.hpp"
#include "measure/interference.hpp"
#include "platform/clock.hpp"
#include "platform/runtime.hpp"

namespace teamtune {
namespace {

using Parts = std::vector<WatchedViews::Part>;

[[noreturn]] void leave_for_others(const Parts& changed) {
  throw LeftAlone("another thread, a message or some config changes " + views_text(changed) + " while it runs");
}

}  // namespace

bool TrialLaunch::launch_own_policy(FarViews& far_views) {
  Stopwatch watch;
  site_.launch_default();
  fence();
  const Parts changed = watched_.changed();
  seconds_ = watch.lap();
  Parts far = changed;
  for (const detail::SiteOutput& output : site_.outputs)
    std::erase_if(far, [&](const auto& part) { return part.memory.data == output.memory.data; });
  if (!far.empty()) {
    if (watched_.change_by_themselves(seconds_)) leave_for_others(far);
    for (const auto& part : far) far_views.insert(part.label);
    return false;
  }
  for (const auto& part : changed) watched_.forget(part.memory);
  reference_.keep([&](const Memory& memory) {
    return std::ranges::any_of(changed, [&](const auto& part) { return part.memory.data == memory.data; });
  });
  return true;
}

bool TrialLaunch::make_telling(bool may_spoil_inputs) {
  if (reference_.make_telling()) return true;
  const std::vector<Memory> rewritten = may_spoil_inputs ? reference_.find_rewritten_views() : std::vector<Memory>();
  for (const Memory& memory : rewritten) watched_.forget(memory);
  return !rewritten.empty() && reference_.make_telling();
}

std::optional<Stream> TrialLaunch::try_stream() {
  const auto time = [&](int launches) {
    reference_.restore_start();
    Stopwatch watch;
    for (int i = 0; i < launches; ++i) site_.launch_default();
    fence();
    return watch.lap() / launches;
  };
  // Enough that the fences and the first launch's delay count for little. Beside a long launch they do so anyway.
  constexpr double stream_seconds = 300e-6;
  constexpr double long_seconds = 2e-3;
  const double alone = std::min(time(1), time(1));
  const int launches = alone > long_seconds ? 2 : static_cast<int>(std::clamp(stream_seconds / alone, 4.0, 32.0));
  const double in_stream = time(launches);
  const bool is_idempotent = reference_.deviation().level <= Deviation::Level::rounding;
  if (const Parts changed = watched_.changed(); !changed.empty()) {
    if (!std::ranges::all_of(changed, [&](const auto& part) { return reference_.restore_input(part.memory); }))
      return std::nullopt;
    watched_.changed();
    return Stream{.seconds = alone};
  }
  // A kernel that uses its work up, or meets other cases in its own output, is another kernel the second time.
  if (in_stream < 0.7 * (alone - lone_launch_seconds) || in_stream > disturbed_factor * alone)
    return Stream{.seconds = alone};
  return Stream{.launches = alone > long_seconds ? 1 : launches, .is_idempotent = is_idempotent, .seconds = alone};
}

std::string TrialLaunch::scribbled_by(const std::function<void()>& launch_again, WatchedViews::Scope scope) {
  const Parts changed = watched_.changed(scope);
  if (changed.empty()) return {};
  for (int repeat = 0; repeat < 2; ++repeat) {
    if (watched_.change_by_themselves(seconds_)) leave_for_others(changed);
    launch_again();
    if (watched_.changed().empty()) leave_for_others(changed);
  }
  return views_text(changed) + ", which the site's own policy leaves alone";
}

bool TrialLaunch::restore_inputs() {
  const bool have_changed = !watched_.changed().empty();
  for (const detail::SiteOutput& output : site_.outputs) reference_.restore_input(output.memory);
  watched_.changed();
  return have_changed;
}

void TrialLaunch::require_other_views_unchanged() {
  if (const Parts changed = watched_.changed(); !changed.empty()) leave_for_others(changed);
}

}  // namespace teamtune
