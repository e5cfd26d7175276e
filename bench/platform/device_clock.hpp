#pragma once

// Times launches with two events on a GPU. The GPU is held back until the host has queued the launches and both events,
// so the time has none of what it costs the host to launch a kernel or to learn of its end.

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "platform/gpu_driver.hpp"

namespace teamtune {

class DeviceClock {
 public:
  /// A queue holds only so many before the host has to wait.
  static constexpr std::int64_t most_launches = 100;
  /// After so many readings in a row without a time, a kernel is better timed by the host.
  static constexpr int most_misses = 3;

  /// This thread's, which is never destroyed. Null where the back end has none, or the thread has not used the GPU yet.
  static DeviceClock* of_this_thread(std::string_view back_end);

  /// `host_seconds` is any steady clock.
  DeviceClock(const GpuDriver& driver, std::function<double()> host_seconds);
  bool works() const { return works_; }

  /// Holds the GPU back. It lets go by itself if `stop` is late, so a launch that waits for the GPU cannot hang.
  void start(std::int64_t launches);
  /// Waits for the launches, and returns how long they ran in all. That is zero if they gave the GPU nothing to do, or
  /// used a stream that does not keep order with the null stream. It is nothing if they waited, or worked on the host.
  std::optional<double> stop();

  /// How long the GPU was held back before it let go by itself in the last reading; else zero.
  double seconds_held() const;

 private:
  static void hold(GpuDriver::Handle stream, int status, void* clock);
  std::optional<double> read_events();
  std::optional<double> time_fills(std::int64_t count);

  GpuDriver driver_;
  std::function<double()> host_seconds_;
  GpuDriver::Handle first_event_ = nullptr;
  GpuDriver::Handle last_event_ = nullptr;
  GpuDriver::Handle side_stream_ = nullptr;
  GpuDriver::Handle word_ = nullptr;
  bool works_ = false;

  /// What the events show for no command, and what a stream needs between its first commands and its later ones.
  double empty_seconds_ = 0;
  double first_gap_seconds_ = 0;
  double gap_seconds_ = 0;

  std::int64_t launches_ = 0;
  double started_at_ = 0;
  bool has_started_ = false;

  mutable std::mutex mutex_;
  std::condition_variable released_;
  bool is_released_ = true;
  double patience_seconds_ = 0;
  double seconds_held_ = 0;
};

}  // namespace teamtune
