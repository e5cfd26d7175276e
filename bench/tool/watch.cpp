#include "watch.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "segment.hpp"

namespace teamtune::tool {
namespace {

struct Watch {
  std::vector<Watched*> all;
  double start = now();
  double last_look = start;
  std::mutex mutex{};
  std::condition_variable wake{};
  bool is_over = false;
  std::optional<pthread_t> thread{};

  void look() {
    const double moment = now();
    for (Watched* watched : all) watched->look(last_look, moment);
    last_look = moment;
  }
};

Watch* the_watch = nullptr;

// Each look interrupts one of the program's threads. Ever rarer ones still place a change within 2% of the run.
void* keep_watching(void* /*unused*/) {
  constexpr double shortest_pause = 0.01;
  constexpr double share_of_run = 0.02;
  std::unique_lock lock(the_watch->mutex);
  while (!the_watch->wake.wait_for(
      lock, std::chrono::duration<double>(std::max(shortest_pause, share_of_run * (now() - the_watch->start))),
      [] { return the_watch->is_over; }))
    the_watch->look();
  return nullptr;
}

// From the end, since a program's own arrays come before its libraries' variables, and may be huge.
std::span<const std::uintptr_t> table_in(std::span<const char> segment, std::span<const Callback> callbacks) {
  constexpr std::size_t table_words = 32;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(segment.data()) % sizeof(std::uintptr_t);
  const std::span words(reinterpret_cast<const std::uintptr_t*>(segment.data() + skipped),
                        (segment.size() - skipped) / sizeof(std::uintptr_t));
  for (std::size_t end = words.size(); end >= table_words; --end) {
    const auto table = words.subspan(end - table_words, table_words);
    if (std::ranges::equal(table.first(3), callbacks.first(3), {}, {}, &Callback::address)) return table;
  }
  return {};
}

}  // namespace

void Watched::find_in(std::span<const std::uintptr_t> words, std::uintptr_t own) {
  own_ = own;
  if (const auto found = std::ranges::find(words, own); found != words.end()) slot_ = &*found;
}

void Watched::look(double earlier, double moment) {
  const std::uintptr_t current = in_table();
  const std::uintptr_t forwarder = forwarder_;
  if (row_ != nullptr) {
    row_->opened_at = 0;
    if (stranger_ != 0 && stranger_ == forwarder) row_->seconds -= std::exchange(stranger_seconds_, 0);
  }
  if (forwarder != 0 && !std::exchange(has_told_of_forwarder_, true)) add_fact(counters::forwarded_fact, "yes");
  if (current == own_ || (current != 0 && current == forwarder)) return;
  if (row_ == nullptr) row_ = &add_row(counters::Kind::unseen, events_);
  if (row_->seconds <= 0) row_->least = in_calendar(earlier);
  if (std::exchange(stranger_, current) != current) stranger_seconds_ = 0;
  stranger_seconds_ += moment - earlier;
  row_->seconds += moment - earlier;
  row_->opened_at = in_calendar(moment);
}

void start_watching(const void* in_kokkos, std::span<const Callback> callbacks) {
  if (the_watch != nullptr) return;
  std::span<const std::uintptr_t> table;
  for_segments_beside(in_kokkos, [&](std::span<const char> segment, bool is_writable) {
    if (is_writable && table.empty()) table = table_in(segment, callbacks);
  });
  if (table.empty()) return;
  // The table must stay in memory.
  if (Dl_info object{}; ::dladdr(in_kokkos, &object) != 0) ::dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  the_watch = new Watch;
  for (const Callback& callback : callbacks) {
    callback.watched->find_in(table, callback.address);
    the_watch->all.push_back(callback.watched);
  }
  // The program's signals are for its own threads.
  sigset_t all;
  sigset_t earlier;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &earlier);
  if (pthread_t thread{}; ::pthread_create(&thread, nullptr, keep_watching, nullptr) == 0) the_watch->thread = thread;
  ::pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

void stop_watching() {
  if (the_watch == nullptr) return;
  std::unique_lock lock(the_watch->mutex);
  if (std::exchange(the_watch->is_over, true)) return;
  the_watch->look();
  for (Watched* watched : the_watch->all) watched->close();
  lock.unlock();
  the_watch->wake.notify_one();
  if (the_watch->thread) ::pthread_join(*the_watch->thread, nullptr);
}

}  // namespace teamtune::tool
