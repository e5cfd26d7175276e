#pragma once

// What happens in every MPI call. It is compiled once for any shape, and again for each shape of the quickest calls.

#include <utility>

#include "call.hpp"
#include "ticks.hpp"

namespace teamtune::tool {

using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
using ShortFunction = int (*)(Word, Word, Word, Word, Word, Word, Word);

// This library is loaded with the program, so its variables can be reached in the fastest way.
[[gnu::tls_model("initial-exec")]] inline thread_local bool is_in_call = false;

// An error handler may throw.
class InCall {
 public:
  InCall() { is_in_call = true; }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall() { is_in_call = false; }
};

// Null until a call has been counted.
inline std::atomic<const Library*> known_library = nullptr;

inline std::atomic<std::uint64_t> handles_freed = 1;

/// Null when nothing is to be counted.
const Library* meet_library();

/// Keeps the latest time. Returns the number of the next call to keep.
std::int64_t keep_sample(counters::Row& row);

inline std::size_t hashed(std::uint64_t number, std::size_t slots) {
  return (number * 0x9e3779b97f4a7c15U) >> (64 - std::countr_zero(slots));
}

// Which call made each request. Libraries use their handles again, so none need be removed.
class Requests {
 public:
  struct Entry {
    std::atomic<Word> handle;
    std::atomic<const Call::Counter*> counter;
  };

  /// An entry of another handle, or an empty one, when this handle has none.
  static Entry& entry_for(Word handle) {
    constexpr std::size_t slots = 1U << 14U;
    constexpr std::size_t most_tries = 8;
    static std::array<Entry, slots + most_tries> entries;
    Entry* entry = &entries[hashed(handle, slots)];
    for (const Entry* last = entry + most_tries; entry != last; ++entry) {
      const Word held = entry->handle.load(std::memory_order_relaxed);
      if (held == handle || held == 0) break;
    }
    return *entry;
  }
};

inline int Call::run_as(const Shape& shape, bool by_profiling_name, const Words& w) {
  void* next = functions_[by_profiling_name ? 1 : 0].load(std::memory_order_acquire);
  if (next == nullptr) next = find_function(by_profiling_name);
  const auto pass_on = [&] {
    if (shape.is_short) return reinterpret_cast<ShortFunction>(next)(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
    return reinterpret_cast<Function>(next)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                            w[12]);
  };
  if (shape.frees_handle) ++handles_freed;
  if (is_in_call) return pass_on();

  const InCall in_call;
  const Library* library = known_library.load(std::memory_order_acquire);
  // A request that completes loses its handle.
  const Exchange exchange = shape.requests >= 0 && library != nullptr ? exchange_among(shape, *library, w) : Exchange();
  const std::int64_t start = ticks();
  const int status = pass_on();
  const std::int64_t end = std::max(start, ticks());
  if (library == nullptr && status == 0) library = meet_library();
  if (library != nullptr && status == 0) count(shape, *library, w, exchange, start, end);
  if (library != nullptr && status != 0) count_failure(*library, end - start);
  return status;
}

inline Call::Exchange Call::exchange_among(const Shape& shape, const Library& library, const Words& words) {
  Exchange exchange;
  const int requests = shape.request_count >= 0 ? static_cast<int>(words[shape.request_count]) : 1;
  for (int i = 0; i < requests && words[shape.requests] != 0; ++i) {
    const Word handle = library.handle_at(words[shape.requests], i);
    const Requests::Entry& entry = Requests::entry_for(handle);
    if (handle == 0 || entry.handle.load(std::memory_order_acquire) != handle) continue;
    const Counter* origin = entry.counter.load(std::memory_order_relaxed);
    exchange.bytes += origin->key.bytes;
    if (exchange.origin == nullptr || origin->weight > exchange.origin->weight) exchange.origin = origin;
  }
  return exchange;
}

inline void Call::count(const Shape& shape, const Library& library, const Words& words, Exchange exchange,
                        std::int64_t start, std::int64_t end) {
  const Word handle = shape.new_request >= 0 ? library.handle_at(words[shape.new_request], 0) : 0;
  Requests::Entry* request = shape.new_request >= 0 ? &Requests::entry_for(handle) : nullptr;
  std::unique_lock lock(mutex_, std::defer_lock);
  if (library.has_threads) lock.lock();
  Counter& counter = counter_for(shape, library, words, exchange.origin);
  counters::Row& row = *counter.row;
  ++row.count;
  const bool is_done = shape.success < 0 || *std::bit_cast<const int*>(words[shape.success]) != 0;
  if (shape.success >= 0) {
    // A loop that only tests is in MPI all the time, also while we count.
    constexpr double longest_gap = 0.2e-6;
    const std::int64_t previous = std::exchange(counter.polled_at, is_done ? 0 : end);
    if (previous <= start && static_cast<double>(start - previous) * library.tick_seconds < longest_gap)
      start = previous;
  }
  row.ticks += end - start;
  if (is_done) {
    if (row.timed == counter.next_sample) counter.next_sample = keep_sample(row);
    ++row.timed;
    row.timed_ticks = row.ticks;
    row.bytes += exchange.bytes;
  }
  // In a loop, a call mostly gets the handle that it had before.
  if (request == nullptr || (request->counter.load(std::memory_order_relaxed) == &counter &&
                             request->handle.load(std::memory_order_relaxed) == handle))
    return;
  request->counter.store(&counter, std::memory_order_relaxed);
  request->handle.store(handle, std::memory_order_release);
}

inline Call::Counter& Call::counter_for(const Shape& shape, const Library& library, const Words& words,
                                        const Counter* origin) {
  if (shape.peer >= 0 && library.is_no_rank(words[shape.peer]) &&
      (shape.second_peer < 0 || library.is_no_rank(words[shape.second_peer])))
    return void_counter(library);
  if (shape.has_counts || shape.buffer >= 0 || shape.partitions >= 0 ||
      (shape.root >= 0 && static_cast<int>(words[shape.root]) < 0))
    return look_up(library, words, origin);
  const Word count = shape.count >= 0 ? words[shape.count] : reinterpret_cast<Word>(origin);
  const Word type = shape.type >= 0 ? words[shape.type] : 0;
  const Word communicator = shape.communicator >= 0 ? words[shape.communicator] : 0;
  const std::uint64_t freed = handles_freed.load(std::memory_order_relaxed);
  const auto fits = [&](const Recent& recent) {
    return recent.count == count && recent.type == type && recent.communicator == communicator &&
           recent.handles_freed == freed;
  };
  // The CPU can go on with the latest while it still works out the arguments.
  if (fits(latest_)) return *latest_.counter;
  Recent& recent = recent_[hashed(count ^ type ^ communicator, recent_.size())];
  if (!fits(recent)) recent = {count, type, communicator, freed, &look_up(library, words, origin)};
  latest_ = recent;
  return *recent.counter;
}

template <Shape shape>
[[gnu::flatten, gnu::noinline]] int Call::run_short(bool by_profiling_name, const Words& words) {
  return run_as(shape, by_profiling_name, words);
}

}  // namespace teamtune::tool
