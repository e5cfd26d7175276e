#include "regions.hpp"

#include <unordered_map>
#include <utility>
#include <vector>

#include "device.hpp"
#include "spans.hpp"
#include "timed.hpp"

namespace teamtune::tool {
namespace {

struct Section {
  Timed* timed;
  bool is_started = false;
};

// Neither is ever destroyed, since a static object's destructor may use it.
std::unordered_map<std::uint32_t, Section>& sections() {
  static auto& all = *new std::unordered_map<std::uint32_t, Section>;
  return all;
}

std::vector<Timed*>& open_regions() {
  thread_local auto& stack = *new std::vector<Timed*>;
  return stack;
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
  static std::uint32_t number = 0;
  const std::scoped_lock lock(timed_mutex);
  while (sections().contains(number)) ++number;
  sections()[number] = {.timed = &find_timed(counters::Kind::section, name)};
  return number++;
}

void run_section(std::uint32_t number, bool is_started) {
  std::unique_lock lock(timed_mutex);
  const auto found = sections().find(number);
  if (found != sections().end() && std::exchange(found->second.is_started, is_started) != is_started)
    (is_started ? enter : leave)(*found->second.timed, lock);
}

void destroy_section(std::uint32_t number) {
  run_section(number, false);
  const std::scoped_lock lock(timed_mutex);
  sections().erase(number);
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
