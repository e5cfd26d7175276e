#pragma once

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "runtime/measure/fault_note.hpp"

namespace teamtune {

/// Ends this process when a step takes too long, and leaves a note of the cause when it dies. One per process.
///
/// A thread counts short sleeps, and a sleep counts once however long it took. So time spent stopped or frozen is not
/// run time, and no signal interrupts the workload.
class Watchdog {
 public:
  /// With no supervisor to explain its death, the process does so itself.
  Watchdog(const std::filesystem::path& folder, double timeout_seconds, bool supervised = true);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// The next step has this long.
  void allow(double seconds);
  /// How long this process has been stopped so far, in stops of more than two sleeps.
  double seconds_stopped() const;

 private:
  using Seconds = std::chrono::duration<double>;

  void watch();
  Seconds overslept() const;

  FaultNote note_;
  Seconds sleep_;
  mutable std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  Seconds left_ = Seconds::max();
  Seconds stopped_{};
  std::chrono::steady_clock::time_point last_awake_ = std::chrono::steady_clock::now();
  std::thread thread_;
};

}  // namespace teamtune
