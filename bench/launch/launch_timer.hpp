#pragma once

#include <cstdint>
#include <functional>

#include "platform/device_clock.hpp"

namespace teamtune {

/// Times the launches of one config: on a GPU's clock where that can, and else on the host's, between fences.
class LaunchTimer {
 public:
  /// `clock` is null for the host's.
  LaunchTimer(std::function<void()> launch, DeviceClock* clock) : launch_(std::move(launch)), clock_(clock) {}

  /// Launches exactly so often, and returns the seconds for each. Throws Skip if the GPU refuses.
  double seconds_each(std::int64_t launches);
  bool is_on_device() const { return misses_ < DeviceClock::most_misses && clock_ != nullptr; }

 private:
  std::function<void()> launch_;
  DeviceClock* clock_;
  int misses_ = 0;
};

}  // namespace teamtune
