#include "fences.hpp"

#include <algorithm>

#include "device.hpp"
#include "spans.hpp"
#include "timed.hpp"

namespace teamtune::tool {
namespace {

struct OpenFence {
  /// Only the outermost counts.
  int depth = 0;
  Timed* timed = nullptr;
  double start = 0;
};

thread_local OpenFence fence_under_way;

}  // namespace

void open_fence(std::string_view name, std::uint32_t device) {
  if (!is_profiling() || is_in_own_fence || fence_under_way.depth++ > 0) return begin_fence();
  // A fence within a launch waits for its kernel, and the device's clock now does that waiting for it.
  fence_under_way.start = now();
  begin_fence();
  const std::scoped_lock lock(timed_mutex);
  Timed& timed = find_timed(counters::Kind::fence, name);
  // Kokkos::fence() comes once for each back end, and is one fence.
  timed.row->count = std::max(timed.row->count, ++timed.by_back_end[back_end_of(device)]);
  timed.row->opened_at = in_calendar(fence_under_way.start);
  fence_under_way.timed = &timed;
}

void close_fence() {
  if (is_in_own_fence || fence_under_way.depth == 0) return end_fence();
  if (--fence_under_way.depth == 0) {
    const double seconds = now() - fence_under_way.start;
    const std::scoped_lock lock(timed_mutex);
    fence_under_way.timed->add_time(seconds, false);
  }
  end_fence();
}

}  // namespace teamtune::tool
