#include "regions.hpp"

#include <utility>
#include <vector>

#include "device.hpp"
#include "spans.hpp"
#include "timed.hpp"

namespace teamtune::tool {
namespace {

struct Section {
  /// Null once it is destroyed.
  Timed* timed;
  bool is_started = false;
};

struct Sections {
  std::vector<Section> by_number;
  std::vector<std::uint32_t> destroyed;
};

// Neither is ever destroyed, since a static object's destructor may use it.
Sections& sections() {
  static auto& all = *new Sections;
  return all;
}

std::vector<Timed*>& open_regions() {
  thread_local auto& stack = *new std::vector<Timed*>;
  return stack;
}

Section* find_section(std::uint32_t number) {
  auto& all = sections().by_number;
  return number < all.size() && all[number].timed != nullptr ? &all[number] : nullptr;
}

// No thread may wait for the device while it keeps the others from counting.
void fence_unlocked(std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  fence();
  lock.lock();
}

void enter(Timed& timed, std::unique_lock<std::mutex>& lock) {
  if (timed.open_entries++ > 0) {
    ++timed.row->count;
    ++timed.row->nested;
    return;
  }
  timed.is_fenced = can_fence();
  timed.is_timed = timed.begin(timed.is_fenced);
  if (timed.is_timed && timed.is_fenced) fence_unlocked(lock);
  timed.start = now();
  timed.row->opened_at = in_calendar(timed.start);
}

void leave(Timed& timed, std::unique_lock<std::mutex>& lock) {
  // It may hold the program's first work on the device.
  if (timed.open_entries == 1 && timed.is_timed && can_fence()) fence_unlocked(lock);
  if (timed.open_entries == 0) return;
  if (--timed.open_entries > 0) return;
  timed.row->opened_at = 0;
  if (timed.is_timed) timed.add_time(now() - timed.start, timed.is_fenced);
}

}  // namespace

void push_region(std::string_view name) {
  // Regions that are never popped must not fill the memory. The oldest then stay open to the end.
  constexpr std::ptrdiff_t deepest = 1 << 16;
  std::vector<Timed*>& stack = open_regions();
  if (std::ssize(stack) == 2 * deepest) stack.erase(stack.begin(), stack.begin() + deepest);
  std::unique_lock lock(timed_mutex);
  enter(*stack.emplace_back(&find_timed(counters::Kind::region, name)), lock);
}

void pop_region() {
  std::vector<Timed*>& stack = open_regions();
  if (stack.empty()) return;
  std::unique_lock lock(timed_mutex);
  leave(*stack.back(), lock);
  stack.pop_back();
}

std::uint32_t create_section(std::string_view name) {
  const std::scoped_lock lock(timed_mutex);
  auto& [by_number, destroyed] = sections();
  if (destroyed.empty()) {
    destroyed.push_back(static_cast<std::uint32_t>(by_number.size()));
    by_number.emplace_back();
  }
  const std::uint32_t number = destroyed.back();
  destroyed.pop_back();
  by_number[number] = {.timed = &find_timed(counters::Kind::section, name)};
  return number;
}

void start_section(std::uint32_t number) {
  std::unique_lock lock(timed_mutex);
  Section* section = find_section(number);
  if (section != nullptr && !std::exchange(section->is_started, true)) enter(*section->timed, lock);
}

void stop_section(std::uint32_t number) {
  std::unique_lock lock(timed_mutex);
  Section* section = find_section(number);
  if (section != nullptr && std::exchange(section->is_started, false)) leave(*section->timed, lock);
}

void destroy_section(std::uint32_t number) {
  stop_section(number);
  const std::scoped_lock lock(timed_mutex);
  if (Section* section = find_section(number)) {
    section->timed = nullptr;
    sections().destroyed.push_back(number);
  }
}

void close_all() {
  const std::scoped_lock lock(timed_mutex);
  for (Timed* timed : all_timed()) {
    // A kernel or a copy that has had no end by now threw an exception.
    timed->row->opened_at = 0;
    if (std::exchange(timed->open_entries, 0) == 0) continue;
    timed->row->was_left_open = true;
    timed->add_time(now() - timed->start, false);
  }
}

}  // namespace teamtune::tool
