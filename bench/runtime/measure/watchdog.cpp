#include "runtime/measure/watchdog.hpp"

#include <algorithm>
#include <csignal>

namespace teamtune {

// Each waking takes some microseconds from a kernel, so it comes too seldom to touch most samples.
Watchdog::Watchdog(const std::filesystem::path& folder, double timeout_seconds, bool supervised)
    : note_(folder, supervised), sleep_(std::clamp(timeout_seconds / 10, 1e-3, 0.1)), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void Watchdog::allow(double seconds) {
  const std::scoped_lock lock(mutex_);
  // The sleep under way began before this step.
  left_ = Seconds(seconds) + sleep_;
}

double Watchdog::seconds_stopped() const {
  const std::scoped_lock lock(mutex_);
  return (stopped_ + overslept()).count();
}

Watchdog::Seconds Watchdog::overslept() const {
  const Seconds late = std::chrono::steady_clock::now() - last_awake_ - sleep_;
  return late > sleep_ ? late : Seconds();
}

void Watchdog::watch() {
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, sleep_, [&] { return is_ending_; })) {
    stopped_ += overslept();
    last_awake_ = std::chrono::steady_clock::now();
    left_ -= sleep_;
    if (left_ <= Seconds()) FaultNote::time_out();
  }
}

}  // namespace teamtune
