#include "spans.hpp"

#include <array>
#include <utility>

#include "device.hpp"
#include "timed.hpp"

namespace teamtune::tool {
namespace {

struct Span {
  /// Null when it is not timed.
  Timed* timed = nullptr;
  const void* launch_id = nullptr;
  bool is_fenced = false;
  double start = 0;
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
  if (span.is_fenced) fence();
  span.start = now();
  span.timed->row->opened_at = in_calendar(span.start);
}

double stop_clock(const Span& span) {
  if (span.timed == nullptr) return 0;
  if (span.is_fenced) fence();
  const double seconds = now() - span.start;
  const std::scoped_lock lock(timed_mutex);
  span.timed->add_time(seconds, span.is_fenced);
  return seconds;
}

}  // namespace

bool can_fence() { return has_device_work && open_spans.depth == 0; }

void begin_kernel(counters::Kind kind, std::string_view name, const void* launch_id, bool is_on_device) {
  if (is_on_device) has_device_work = true;
  std::unique_lock lock(timed_mutex);
  Timed& timed = find_timed(kind, name, launch_id);
  const Span span{
      .timed = timed.begin(is_on_device) ? &timed : nullptr, .launch_id = launch_id, .is_fenced = is_on_device};
  lock.unlock();
  OpenSpans& open = open_spans;
  // A launch that threw an exception has had no end, and this one has its place on the stack.
  if (open.depth - 1 < open.kernels.size() && open.kernels.at(open.depth - 1).launch_id == launch_id) --open.depth;
  if (open.depth++ < open.kernels.size()) start_clock(open.kernels.at(open.depth - 1) = span);
}

void end_kernel() {
  OpenSpans& open = open_spans;
  if (open.depth == 0) return;
  if (--open.depth >= open.kernels.size()) return;
  const double seconds = stop_clock(open.kernels.at(open.depth));
  // The time of a kernel that is launched inside another counts only once.
  for (std::size_t outer = 0; outer < open.depth; ++outer) open.kernels.at(outer).start += seconds;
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

void end_copy() { stop_clock(std::exchange(open_spans.copy, {})); }

}  // namespace teamtune::tool
