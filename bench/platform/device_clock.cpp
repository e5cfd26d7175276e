#include "platform/device_clock.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <utility>

namespace teamtune {
namespace {

// A tool is not told a launch's stream. But Kokkos's streams all keep order with this one.
constexpr GpuDriver::Handle null_stream = nullptr;

// A launch takes the host 2 to 7 us, and more with cold caches. What takes longer than this is not just launching.
double launching_seconds(std::int64_t launches) { return 60e-6 + (25e-6 * static_cast<double>(launches)); }

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

DeviceClock* DeviceClock::of_this_thread(std::string_view back_end) {
  thread_local DeviceClock* clock = nullptr;
  thread_local int tries = 0;
  // A test that simulates the time defines this, and no real time may then get in.
  static const bool is_simulated = ::dlsym(RTLD_DEFAULT, "teamtune_ticks") != nullptr;
  if (clock != nullptr || tries >= most_misses || is_simulated) return clock;
  if (const auto driver = find_gpu_driver(back_end)) {
    ++tries;
    auto made = std::make_unique<DeviceClock>(*driver, steady_seconds);
    if (made->works()) clock = made.release();
  }
  return clock;
}

// A stream pauses between any two commands, which is no part of a kernel's time. Filling one word takes next to
// nothing, so it shows that pause.
DeviceClock::DeviceClock(const GpuDriver& driver, std::function<double()> host_seconds)
    : driver_(driver), host_seconds_(std::move(host_seconds)) {
  if (driver_.create_event(&first_event_, 0) != 0 || driver_.create_event(&last_event_, 0) != 0 ||
      driver_.create_stream(&side_stream_, 0) != 0 || driver_.allocate(&word_, sizeof(int)) != 0)
    return;
  constexpr std::int64_t more = 16;
  const auto none = time_fills(0);
  const auto one = time_fills(1);
  const auto many = time_fills(1 + more);
  if (!none || !one || !many) return;
  empty_seconds_ = *none;
  first_gap_seconds_ = *one;
  gap_seconds_ = (*many - *one) / more;
  works_ = *one > *none && gap_seconds_ > 0;
}

// The median of those readings that succeed.
std::optional<double> DeviceClock::time_fills(std::int64_t count) {
  std::array<double, 7> readings{};
  std::size_t taken = 0;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    start(count);
    bool is_filled = true;
    for (std::int64_t k = 0; k < count; ++k) is_filled &= driver_.fill(word_, 0, sizeof(int), side_stream_) == 0;
    if (const auto seconds = read_events(); seconds && is_filled) readings.at(taken++) = *seconds;
  }
  if (taken == 0) return std::nullopt;
  std::nth_element(readings.begin(), readings.begin() + (taken / 2), readings.begin() + taken);
  return readings.at(taken / 2);
}

void DeviceClock::start(std::int64_t launches) {
  // A launch that threw has had no stop.
  if (has_started_) read_events();
  launches_ = launches;
  {
    const std::scoped_lock lock(mutex_);
    is_released_ = false;
    patience_seconds_ = 2 * launching_seconds(launches);
    seconds_held_ = 0;
  }
  has_started_ =
      driver_.add_callback(null_stream, hold, this, 0) == 0 && driver_.record_event(first_event_, null_stream) == 0;
  started_at_ = host_seconds_();
}

// The driver's thread may share a core with the one that launches, so it must sleep.
void DeviceClock::hold(GpuDriver::Handle /*stream*/, int /*status*/, void* clock) {
  auto& self = *static_cast<DeviceClock*>(clock);
  std::unique_lock lock(self.mutex_);
  const double since = self.host_seconds_();
  const std::chrono::duration<double> patience(self.patience_seconds_);
  if (!self.released_.wait_for(lock, patience, [&] { return self.is_released_; }))
    self.seconds_held_ = std::max(patience.count(), self.host_seconds_() - since);
}

std::optional<double> DeviceClock::read_events() {
  const bool is_prompt = host_seconds_() - started_at_ <= launching_seconds(launches_);
  const bool is_recorded = std::exchange(has_started_, false) && driver_.record_event(last_event_, null_stream) == 0;
  {
    const std::scoped_lock lock(mutex_);
    is_released_ = true;
  }
  released_.notify_all();
  float milliseconds = 0;
  if (!is_recorded || driver_.wait_for_event(last_event_) != 0 ||
      driver_.milliseconds_between(&milliseconds, first_event_, last_event_) != 0 || !is_prompt || seconds_held() > 0)
    return std::nullopt;
  return 1e-3 * milliseconds;
}

std::optional<double> DeviceClock::stop() {
  const auto seconds = read_events();
  if (!seconds) return std::nullopt;
  if (*seconds < (empty_seconds_ + first_gap_seconds_) / 2) return 0;
  const double gaps = first_gap_seconds_ + (gap_seconds_ * static_cast<double>(launches_ - 1));
  // Where a fill is itself a kernel, an empty one would come out at nothing.
  return std::max(*seconds - gaps, *seconds / 8);
}

double DeviceClock::seconds_held() const {
  const std::scoped_lock lock(mutex_);
  return seconds_held_;
}

}  // namespace teamtune
