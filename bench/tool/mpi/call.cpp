#include "call.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "counting.hpp"
#include "rows.hpp"

namespace teamtune::tool {
namespace {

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

}  // namespace

[[gnu::noinline]] const Library* meet_library() {
  static const Library* const library = is_counting() ? new Library : nullptr;
  return known_library = library;
}

[[gnu::noinline]] std::int64_t keep_sample(counters::Row& row) {
  auto& samples = *(reinterpret_cast<counters::Samples*>(reinterpret_cast<char*>(&row) + row.size) - 1);
  samples.at(row.samples++) = static_cast<float>(row.ticks - row.timed_ticks);
  if (row.samples == std::ssize(samples)) {
    row.samples /= 2;
    ++row.sample_level;
    for (std::int64_t run = 0; run < row.samples; ++run)
      samples.at(run) = samples.at(counters::kept_half(row.sample_level, run));
  }
  return counters::sampled_call(row.sample_level, row.samples);
}

[[gnu::flatten]] int Call::run(bool by_profiling_name, const Words& words) {
  return run_as(shape_, by_profiling_name, words);
}

[[gnu::noinline]] void* Call::find_function(bool by_profiling_name) {
  const char* called = by_profiling_name ? profiling_name_ : name();
  void* function = next_definition(called);
  if (function == nullptr) {
    std::fprintf(stderr, "teamtune: the program calls %s, which its MPI library lacks\n", called);
    std::abort();
  }
  return functions_[by_profiling_name ? 1 : 0] = function;
}

// Its handles may be unfit to ask about.
[[gnu::noinline]] void Call::count_failure(const Library& library, std::int64_t spent) {
  const std::scoped_lock lock(mutex_);
  counters::Row& row = *void_counter(library).row;
  ++row.count;
  row.ticks += spent;
}

[[gnu::noinline]] Call::Counter& Call::look_up(const Library& library, const Words& words, const Counter* origin) {
  Key key = origin != nullptr ? origin->key : Key();
  key.origin = origin;
  if (shape_.communicator >= 0) key.ranks = library.size(words[shape_.communicator]);
  if (shape_.count >= 0) key.bytes = bytes_of(library, shape_, words, key.ranks);
  return find_or_add(library, key);
}

[[gnu::noinline]] Call::Counter& Call::void_counter(const Library& library) {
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
  counters::Pattern pattern = shape_.new_request >= 0 || key.is_void ? counters::Pattern::local : shape_.pattern;
  if (key.origin != nullptr && pattern != counters::Pattern::local) pattern = key.origin->call->shape_.pattern;
  const std::string prefix = key.origin != nullptr ? std::string(key.origin->call->name()) + counters::separator : "";
  constexpr int patterns = 16;
  *counter = {.key = key,
              .call = this,
              .row = &add_row(key.is_rounded ? counters::Kind::rounded_call : counters::Kind::call, prefix + name(),
                              key.bytes, key.ranks, pattern),
              .next_sample = counters::has_samples(pattern) ? 0 : -1,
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
