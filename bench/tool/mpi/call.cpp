#include "call.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "rows.hpp"
#include "ticks.hpp"

namespace teamtune::tool {
namespace {

using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
using ShortFunction = int (*)(Word, Word, Word, Word, Word, Word, Word);

// This library is loaded with the program, so its variables can be reached in the fastest way.
[[gnu::tls_model("initial-exec")]] thread_local bool is_in_call = false;

// An error handler may throw.
class InCall {
 public:
  InCall() { is_in_call = true; }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall() { is_in_call = false; }
};

// Null until a call has been counted.
std::atomic<const Library*> known_library = nullptr;

std::atomic<std::uint64_t> handles_freed = 1;

[[gnu::noinline]] const Library* meet_library() {
  static const Library* const library = is_counting() ? new Library : nullptr;
  return known_library = library;
}

std::size_t hashed(std::uint64_t number, std::size_t slots) {
  return (number * 0x9e3779b97f4a7c15U) >> (64 - std::countr_zero(slots));
}

std::int64_t mean_bytes(const Library& library, const Shape& shape, const Words& words, std::int64_t ranks) {
  if (ranks == 0) return 0;
  std::int64_t sum = 0;
  for (std::int64_t rank = 0; rank < ranks; ++rank) {
    const std::int64_t count = shape.is_large ? std::bit_cast<const std::int64_t*>(words[shape.count])[rank]
                                              : std::bit_cast<const int*>(words[shape.count])[rank];
    sum += count > 0 && shape.has_types ? count * library.type_size(library.handle_at(words[shape.type], rank)) : count;
  }
  const std::int64_t mean = (sum + ranks - 1) / ranks;
  return mean > 0 && !shape.has_types ? mean * library.type_size(words[shape.type]) : mean;
}

std::int64_t bytes_of(const Library& library, const Shape& shape, const Words& words, std::int64_t ranks) {
  // On an intercommunicator, a negative root leaves the other arguments without meaning.
  if (shape.count < 0 || (shape.root >= 0 && static_cast<int>(words[shape.root]) < 0)) return 0;
  if (shape.has_counts) return mean_bytes(library, shape, words, ranks);
  // MPI_IN_PLACE is 1 in Open MPI, and -1 in MPICH.
  const bool is_in_place = shape.buffer >= 0 && std::abs(words[shape.buffer]) == 1;
  if (is_in_place && shape.count_in_place < 0) return 0;
  const Word given = words[is_in_place ? shape.count_in_place : shape.count];
  const std::int64_t count = (shape.is_large ? given : static_cast<int>(given)) *
                             (shape.partitions >= 0 ? static_cast<int>(words[shape.partitions]) : 1);
  return count > 0 ? count * library.type_size(words[is_in_place ? shape.count_in_place + 1 : shape.type]) : 0;
}

// Keeps the latest time. Returns the number of the next call to keep.
[[gnu::noinline]] std::int64_t keep_sample(tally::Row& row) {
  auto& samples = *(reinterpret_cast<tally::Samples*>(reinterpret_cast<char*>(&row) + row.size) - 1);
  samples.at(row.samples++) = static_cast<float>(row.ticks - row.timed_ticks);
  if (row.samples == std::ssize(samples)) {
    row.samples /= 2;
    ++row.sample_level;
    for (std::int64_t run = 0; run < row.samples; ++run)
      samples.at(run) = samples.at(tally::kept_half(row.sample_level, run));
  }
  return tally::sampled_call(row.sample_level, row.samples);
}

}  // namespace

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

[[gnu::noinline]] void* Call::find_function(bool by_profiling_name) {
  const char* called = by_profiling_name ? profiling_name_ : name();
  void* function = next_definition(called);
  if (function == nullptr) {
    std::fprintf(stderr, "teamtune: the program calls %s, which its MPI library lacks\n", called);
    std::abort();
  }
  return functions_[by_profiling_name ? 1 : 0] = function;
}

[[gnu::flatten]] int Call::run(bool by_profiling_name, const Words& w) {
  void* next = functions_[by_profiling_name ? 1 : 0].load(std::memory_order_acquire);
  if (next == nullptr) next = find_function(by_profiling_name);
  const auto pass_on = [&] {
    if (shape_.is_short) return reinterpret_cast<ShortFunction>(next)(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
    return reinterpret_cast<Function>(next)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                                            w[12]);
  };
  if (shape_.frees_handle) ++handles_freed;
  if (is_in_call) return pass_on();

  const InCall in_call;
  const Library* library = known_library.load(std::memory_order_acquire);
  // A request that completes loses its handle.
  const Exchange exchange = shape_.requests >= 0 && library != nullptr ? exchange_among(*library, w) : Exchange();
  const std::int64_t start = ticks();
  const int status = pass_on();
  const std::int64_t end = std::max(start, ticks());
  if (library == nullptr && status == 0) library = meet_library();
  if (library != nullptr && status == 0) count(*library, w, exchange, start, end);
  if (library != nullptr && status != 0) count_failure(*library, end - start);
  return status;
}

// Its handles may be unfit to ask about.
[[gnu::noinline]] void Call::count_failure(const Library& library, std::int64_t spent) {
  const std::scoped_lock lock(mutex_);
  tally::Row& row = *void_counter(library).row;
  ++row.count;
  row.ticks += spent;
}

Call::Exchange Call::exchange_among(const Library& library, const Words& words) const {
  Exchange exchange;
  const int requests = shape_.request_count >= 0 ? static_cast<int>(words[shape_.request_count]) : 1;
  for (int i = 0; i < requests && words[shape_.requests] != 0; ++i) {
    const Word handle = library.handle_at(words[shape_.requests], i);
    const Requests::Entry& entry = Requests::entry_for(handle);
    if (handle == 0 || entry.handle.load(std::memory_order_acquire) != handle) continue;
    const Counter* origin = entry.counter.load(std::memory_order_relaxed);
    exchange.bytes += origin->key.bytes;
    if (exchange.origin == nullptr || origin->weight > exchange.origin->weight) exchange.origin = origin;
  }
  return exchange;
}

void Call::count(const Library& library, const Words& words, Exchange exchange, std::int64_t start, std::int64_t end) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (library.has_threads) lock.lock();
  Counter& counter = counter_for(library, words, exchange.origin);
  tally::Row& row = *counter.row;
  ++row.count;
  const bool is_done = shape_.success < 0 || *std::bit_cast<const int*>(words[shape_.success]) != 0;
  if (shape_.success >= 0) {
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
  if (shape_.new_request < 0) return;
  const Word handle = library.handle_at(words[shape_.new_request], 0);
  Requests::Entry& entry = Requests::entry_for(handle);
  entry.counter.store(&counter, std::memory_order_relaxed);
  entry.handle.store(handle, std::memory_order_release);
}

Call::Counter& Call::counter_for(const Library& library, const Words& words, const Counter* origin) {
  if (shape_.peer >= 0 && library.is_no_rank(words[shape_.peer]) &&
      (shape_.second_peer < 0 || library.is_no_rank(words[shape_.second_peer])))
    return void_counter(library);
  if (shape_.has_counts || shape_.buffer >= 0 || shape_.partitions >= 0 ||
      (shape_.root >= 0 && static_cast<int>(words[shape_.root]) < 0))
    return look_up(library, words, origin);
  const Word count = shape_.count >= 0 ? words[shape_.count] : reinterpret_cast<Word>(origin);
  const Word type = shape_.type >= 0 ? words[shape_.type] : 0;
  const Word communicator = shape_.communicator >= 0 ? words[shape_.communicator] : 0;
  const std::uint64_t freed = handles_freed.load(std::memory_order_relaxed);
  Recent& recent = recent_[hashed(count ^ type ^ communicator, recent_.size())];
  if (recent.count != count || recent.type != type || recent.communicator != communicator ||
      recent.handles_freed != freed)
    recent = {count, type, communicator, freed, &look_up(library, words, origin)};
  return *recent.counter;
}

[[gnu::noinline]] Call::Counter& Call::look_up(const Library& library, const Words& words, const Counter* origin) {
  Key key = origin != nullptr ? origin->key : Key();
  key.origin = origin;
  if (shape_.communicator >= 0) key.ranks = library.size(words[shape_.communicator]);
  if (shape_.count >= 0) key.bytes = bytes_of(library, shape_, words, key.ranks);
  return find_or_add(library, key);
}

Call::Counter& Call::void_counter(const Library& library) {
  if (void_counter_ == nullptr) void_counter_ = &find_or_add(library, {.is_void = true});
  return *void_counter_;
}

[[gnu::noinline]] Call::Counter& Call::find_or_add(const Library& library, Key key) {
  constexpr std::size_t most_exact_sizes = 256;
  if (counters_ == nullptr) counters_ = new std::array<Counter, slots>();
  Counter* counter = &find(key);
  if (counter->row != nullptr) return *counter;
  if (used_ >= most_exact_sizes && !key.is_void) {
    // There are few powers of two, so the table never fills as long as all else is dropped in the end.
    const bool is_nearly_full = used_ >= slots * 3 / 4;
    if (key.origin == nullptr || is_nearly_full) {
      key.is_rounded = true;
      key.bytes = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(key.bytes)));
      counter = &find(key);
    }
    if (counter->row == nullptr && is_nearly_full) counter = &find(key = {.bytes = key.bytes, .is_rounded = true});
    if (counter->row != nullptr) return *counter;
  }
  // Making or starting a request waits for no rank. Completing it does as the call that made it would have.
  tally::Pattern pattern = shape_.new_request >= 0 || key.is_void ? tally::Pattern::local : shape_.pattern;
  if (key.origin != nullptr && pattern != tally::Pattern::local) pattern = key.origin->call->shape_.pattern;
  const std::string prefix = key.origin != nullptr ? std::string(key.origin->call->name()) + tally::separator : "";
  constexpr int patterns = 16;
  *counter = {.key = key,
              .call = this,
              .row = &add_row(key.is_rounded ? tally::Kind::rounded_call : tally::Kind::call, prefix + name(),
                              key.bytes, key.ranks, pattern),
              .next_sample = tally::has_samples(pattern) ? 0 : -1,
              .weight = key.is_void ? -1 : (patterns * key.bytes) + static_cast<int>(shape_.pattern)};
  counter->row->tick_seconds = library.tick_seconds;
  ++used_;
  return *counter;
}

Call::Counter& Call::find(const Key& key) {
  for (std::size_t i = hashed(key.bytes + (31 * key.ranks), slots);; ++i) {
    Counter& counter = (*counters_)[i % slots];
    if (counter.row == nullptr || counter.key == key) return counter;
  }
}

}  // namespace teamtune::tool
