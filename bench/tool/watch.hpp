#pragma once

// A program may set Kokkos's callbacks itself, or pause them, and Kokkos then tells the tool nothing, not even that. So
// this finds Kokkos's table of callbacks in memory, and looks at it now and then.

#include <atomic>
#include <cstdint>
#include <span>

#include "rows.hpp"

namespace teamtune::tool {

/// One of our callbacks.
class Watched {
 public:
  /// `events` is what the profile lacks without it, as in "regions".
  constexpr explicit Watched(const char* events) : events_(events) {}

  /// For the callback to call. One that the program has put in its place may pass each event on to it.
  void note_call() {
    const std::uintptr_t current = in_table();
    if (current != own_) forwarder_.store(current, std::memory_order_relaxed);
  }

  /// Finds the callback's place among these words.
  void find_in(std::span<const std::uintptr_t> words, std::uintptr_t own);
  /// Counts the time since `earlier` as unseen if the callback is not called now.
  void look(double earlier, double moment);
  void close() {
    if (row_ != nullptr) row_->opened_at = 0;
  }

 private:
  std::uintptr_t in_table() const { return slot_ != nullptr ? __atomic_load_n(slot_, __ATOMIC_RELAXED) : own_; }

  const char* events_;
  const std::uintptr_t* slot_ = nullptr;
  std::uintptr_t own_ = 0;
  std::atomic<std::uintptr_t> forwarder_ = 0;
  bool has_told_of_forwarder_ = false;
  counters::Row* row_ = nullptr;
  /// What was in the table when time last counted as unseen, and how much did while it was.
  std::uintptr_t stranger_ = 0;
  double stranger_seconds_ = 0;
};

struct Callback {
  Watched* watched;
  std::uintptr_t address;
};

/// `in_kokkos` is any function of Kokkos's own. The first three callbacks must be neighbours in its table.
void start_watching(const void* in_kokkos, std::span<const Callback> callbacks);
/// Takes a last look.
void stop_watching();

}  // namespace teamtune::tool
