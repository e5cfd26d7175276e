#include "launch/launch_timer.hpp"

#include <algorithm>
#include <string>
#include <teamtune/errors.hpp>

#include "platform/clock.hpp"
#include "platform/runtime.hpp"

namespace teamtune {

double LaunchTimer::seconds_each(std::int64_t launches) {
  DeviceClock* const clock = is_on_device() ? clock_ : nullptr;
  const std::int64_t timed = clock != nullptr ? std::min(launches, DeviceClock::most_launches) : launches;
  kokkos().take_refused_launch();
  for (std::int64_t i = timed; i < launches; ++i) launch_();
  fence();
  if (clock != nullptr) clock->start(timed);
  Stopwatch watch;
  for (std::int64_t i = 0; i < timed; ++i) launch_();
  const double on_device = clock != nullptr ? clock->stop().value_or(0) : 0;
  fence();
  const double wall = watch.lap();
  // A launch that waited has also waited for the clock to let go. The two may overlap, so some time must remain.
  const double on_host = std::max(wall - (clock != nullptr ? clock->seconds_held() : 0), std::min(wall, 10e-6));
  if (clock != nullptr) misses_ = on_device > 0 ? 0 : misses_ + 1;
  // A reduction that never ran would return the sum of the last one that did, and in no time.
  if (const std::string cause = kokkos().take_refused_launch(); !cause.empty())
    throw Skip("the GPU refused a launch: " + cause);
  return (on_device > 0 ? on_device : on_host) / static_cast<double>(timed);
}

}  // namespace teamtune
