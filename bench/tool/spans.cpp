#include "spans.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <unordered_map>

#include "device.hpp"

namespace teamtune::tool {
namespace {

// Two fences leave a GPU idle for about this long. So after its first launches a short kernel is timed only now and
// then, for the fences to stay under this share of its time.
constexpr double fences_seconds = 15e-6;
constexpr double fences_share = 0.005;
constexpr std::int64_t always_timed = 16;
constexpr double longest_gap = 200;

struct Named {
  tally::Row* row;
  std::int64_t launches_to_skip = 0;
};

struct NameHash : std::hash<std::string_view> {
  using is_transparent = void;
};
using Names = std::unordered_map<std::string, Named, NameHash, std::equal_to<>>;

struct Span {
  /// Null when it is not timed.
  Named* named;
  bool is_fenced;
  timespec start;
};

// A span that is never ended must not make this grow. Those below this depth are counted and not timed.
struct Stack {
  std::array<Span, 64> spans;
  std::size_t depth = 0;
};

std::mutex spans_mutex;
std::atomic<bool> has_device_work = false;
std::uint64_t random_state = 1;
thread_local Stack open_kernels;
thread_local Stack open_regions;

Named& find(tally::Kind kind, std::string_view name) {
  // Never destroyed, since a static View's destructor may launch a kernel.
  static auto& by_kind = *new std::array<Names, 2>;
  Names& names = by_kind.at(kind == tally::Kind::region ? 1 : 0);
  auto found = names.find(name);
  if (found == names.end() && names.size() >= tally::most_names) found = names.find(name = tally::other_names);
  if (found == names.end()) found = names.emplace(name, Named{.row = &add_row(kind, name)}).first;
  return found->second;
}

// Drawn, so that work which comes every so many steps is neither always met nor always missed.
std::int64_t gap_after(const tally::Row& row) {
  if (row.timed < always_timed) return 0;
  const double mean = row.seconds / static_cast<double>(row.covered);
  const double gap = std::clamp((fences_seconds / fences_share / mean) - 1, 0.0, longest_gap);
  random_state = (random_state * 6364136223846793005U) + 1442695040888963407U;
  return static_cast<std::int64_t>((random_state >> 33U) % (static_cast<std::uint64_t>(2 * gap) + 1));
}

void begin(Stack& stack, tally::Kind kind, std::string_view name, bool is_fenced) {
  std::unique_lock lock(spans_mutex);
  Named& named = find(kind, name);
  ++named.row->count;
  const bool is_timed = !is_fenced || named.launches_to_skip-- <= 0;
  lock.unlock();
  if (++stack.depth > stack.spans.size()) return;
  if (is_timed && is_fenced) fence();
  stack.spans.at(stack.depth - 1) = is_timed ? Span{&named, is_fenced, now()} : Span();
}

void end(Stack& stack) {
  if (stack.depth == 0) return;
  if (--stack.depth >= stack.spans.size()) return;
  const Span& span = stack.spans.at(stack.depth);
  if (span.named == nullptr) return;
  // A region may hold the program's first work on the device.
  if (span.is_fenced || (&stack == &open_regions && open_kernels.depth == 0 && has_device_work)) fence();
  const double seconds = seconds_between(span.start, now());

  const std::scoped_lock lock(spans_mutex);
  tally::Row& row = *span.named->row;
  const std::int64_t launches = span.is_fenced ? std::max<std::int64_t>(1, row.count - row.covered) : 1;
  row.seconds += seconds * static_cast<double>(launches);
  row.squares += seconds * seconds * static_cast<double>(launches);
  row.covered += launches;
  row.least = row.timed++ == 0 ? seconds : std::min(row.least, seconds);
  row.most = std::max(row.most, seconds);
  row.latest = seconds;
  if (span.is_fenced) span.named->launches_to_skip = gap_after(row);
}

}  // namespace

void begin_kernel(tally::Kind kind, std::string_view name, bool is_on_device) {
  if (is_on_device) has_device_work = true;
  begin(open_kernels, kind, name, is_on_device);
}

void end_kernel() { end(open_kernels); }

void begin_region(std::string_view name) {
  begin(open_regions, tally::Kind::region, name, has_device_work && open_kernels.depth == 0);
}

void end_region() { end(open_regions); }

}  // namespace teamtune::tool
