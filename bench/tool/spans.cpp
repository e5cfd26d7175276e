#include "spans.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "device.hpp"
#include "launches.hpp"
#include "platform/device_clock.hpp"
#include "timed.hpp"

namespace teamtune::tool {
namespace {

struct Span {
  /// Null when it is not timed.
  Timed* timed = nullptr;
  const void* launch_id = nullptr;
  bool is_fenced = false;
  double start = 0;
  /// Null when the host's clock times it.
  DeviceClock* clock = nullptr;
  bool is_paused = false;
  /// Nothing once the device's clock has missed a part of the launch.
  std::optional<double> on_device = 0.0;
  /// Of a kernel on a device, whose way of launching is known only at its end.
  Timed* device_kernel = nullptr;
  Announced announced{};
};

struct OpenSpans {
  /// A kernel that is never ended must not make this grow. Those below this depth are counted and not timed.
  std::array<Span, 64> kernels;
  std::size_t depth = 0;
  Span copy;
};

thread_local OpenSpans open_spans;

void start_clock(Span& span) {
  if (span.timed == nullptr) return;
  // This fence must not look like one of the launch's.
  DeviceClock* const clock = std::exchange(span.clock, nullptr);
  if (span.is_fenced) fence();
  span.start = now();
  if (clock != nullptr) clock->start(1);
  span.clock = clock;
  span.timed->row->opened_at = in_calendar(span.start);
}

void pause_device_clock(Span& span) {
  if (span.clock == nullptr || std::exchange(span.is_paused, true)) return;
  const std::optional<double> part = span.clock->stop();
  span.on_device = part && span.on_device ? std::optional(*span.on_device + *part) : std::nullopt;
  span.start += span.clock->seconds_held();
}

double stop_clock(Span& span) {
  if (span.timed == nullptr) return 0;
  pause_device_clock(span);
  const bool has_device_clock = std::exchange(span.clock, nullptr) != nullptr;
  const bool is_by_device = has_device_clock && span.on_device > 0.0;
  if (span.is_fenced && !is_by_device) fence();
  const double by_host = std::max(0.0, now() - span.start);
  const std::scoped_lock lock(timed_mutex);
  if (has_device_clock) span.timed->device_misses = is_by_device ? 0 : span.timed->device_misses + 1;
  const double seconds = is_by_device ? span.on_device.value_or(0) : by_host;
  span.timed->add_time(seconds, span.is_fenced, std::max(0.0, by_host - seconds));
  return by_host;
}

Span* innermost_kernel() {
  OpenSpans& open = open_spans;
  return open.depth - 1 < open.kernels.size() ? &open.kernels.at(open.depth - 1) : nullptr;
}

}  // namespace

bool can_fence() { return has_device_work && open_spans.depth == 0; }

void begin_kernel(counters::Kind kind, std::string_view name, const void* launch_id, std::string_view back_end) {
  const bool is_on_device = !runs_on_host(back_end) || back_end == "HPX";
  if (is_on_device) has_device_work = true;
  std::unique_lock lock(timed_mutex);
  Timed& timed = find_timed(kind, name, launch_id);
  Span span{.timed = timed.begin(is_on_device) ? &timed : nullptr, .launch_id = launch_id, .is_fenced = is_on_device};
  const bool suits_device_clock = timed.device_misses < DeviceClock::most_misses;
  if (is_profiling()) {
    span.announced = take_announced(name);
    if (!is_on_device) count_launch(timed, span.announced);
    if (is_on_device) span.device_kernel = &timed;
  }
  lock.unlock();
  if (span.device_kernel != nullptr) forget_gpu_launch();
  OpenSpans& open = open_spans;
  if (Span* const outer = innermost_kernel()) {
    // Only the host's clock can leave out the time of this one.
    pause_device_clock(*outer);
    outer->on_device.reset();
    // A launch that threw an exception has had no end, and this one has its place on the stack.
    if (outer->launch_id == launch_id) --open.depth;
  }
  if (span.timed != nullptr && is_on_device && suits_device_clock) span.clock = DeviceClock::of_this_thread(back_end);
  if (open.depth++ < open.kernels.size()) start_clock(open.kernels.at(open.depth - 1) = span);
}

void end_kernel() {
  OpenSpans& open = open_spans;
  if (open.depth == 0) return;
  if (--open.depth >= open.kernels.size()) return;
  Span& span = open.kernels.at(open.depth);
  const double seconds = stop_clock(span);
  if (span.device_kernel != nullptr) {
    const counters::GpuUse use = take_gpu_use();
    const std::scoped_lock lock(timed_mutex);
    count_launch(*span.device_kernel, span.announced, use);
  }
  // The time of a kernel that is launched inside another counts only once.
  for (std::size_t outer = 0; outer < open.depth; ++outer) open.kernels.at(outer).start += seconds;
}

void begin_fence() {
  if (Span* const span = innermost_kernel()) pause_device_clock(*span);
}

// The kernel may be yet to come, as when Kokkos first frees some scratch.
void end_fence() {
  Span* const span = innermost_kernel();
  if (span != nullptr && span->clock != nullptr && span->on_device && std::exchange(span->is_paused, false))
    span->clock->start(1);
}

// Most copies first wait for all earlier kernels, whose time would count as theirs without a fence.
void begin_copy(std::string_view name, std::uint64_t bytes, bool is_on_device) {
  if (is_on_device) has_device_work = true;
  const bool is_fenced = can_fence();
  std::unique_lock lock(timed_mutex);
  Timed& timed = find_timed(counters::Kind::copy, name);
  timed.row->bytes += static_cast<std::int64_t>(bytes);
  open_spans.copy = {.timed = timed.begin(is_fenced) ? &timed : nullptr, .is_fenced = is_fenced};
  lock.unlock();
  start_clock(open_spans.copy);
}

void end_copy() {
  stop_clock(open_spans.copy);
  open_spans.copy = {};
}

}  // namespace teamtune::tool
