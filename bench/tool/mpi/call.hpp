#pragma once

// Counts and times MPI calls, and passes each on to the program's own library.

#include <array>
#include <atomic>
#include <mutex>

#include "library.hpp"
#include "shape.hpp"

namespace teamtune::tool {

/// MPI_Rget_accumulate has the most. Words past a call's last argument are passed on unread.
using Words = std::array<Word, 13>;

/// One MPI function, under its own name and its profiling name.
///
/// Fortran bindings and other tools call the profiling name, and may do so from inside a call that is counted already.
/// So both names are counted, but only in a thread that is not yet in a call.
class Call {
 public:
  /// As in "PMPI_Send".
  constexpr Call(const char* profiling_name, Shape shape) : profiling_name_(profiling_name), shape_(shape) {}

  int run(bool by_profiling_name, const Words& words);
  /// The same, and quicker, when given its own shape.
  template <Shape shape>
  int run_short(bool by_profiling_name, const Words& words);

 private:
  struct Counter;

  struct Key {
    /// Of the call that made the request which this one starts or completes; else null.
    const Counter* origin = nullptr;
    std::int64_t bytes = 0;
    std::int64_t ranks = 0;
    bool is_rounded = false;
    /// Whether it failed, or its message has no rank to go to or come from.
    bool is_void = false;

    bool operator==(const Key&) const = default;
  };

  struct Counter {
    Key key;
    const Call* call = nullptr;
    counters::Row* row = nullptr;
    /// The number of the next call to keep among the samples.
    std::int64_t next_sample = 0;
    /// Of a call's requests, it counts with the one whose counter has the most.
    std::int64_t weight = 0;
    /// When the last call returned, if that was a test which found nothing.
    std::int64_t polled_at = 0;
  };

  /// Arguments that were seen lately, so that MPI need not be asked about them again.
  struct Recent {
    Word count = 0;
    Word type = 0;
    Word communicator = 0;
    std::uint64_t handles_freed = 0;
    Counter* counter = nullptr;
  };

  /// Of the requests that a call is given: the one that it counts with, and the bytes of all.
  struct Exchange {
    const Counter* origin = nullptr;
    std::int64_t bytes = 0;
  };

  static constexpr std::size_t slots = 1024;
  friend class Requests;

  const char* name() const { return profiling_name_ + 1; }
  void* find_function(bool by_profiling_name);
  int run_as(const Shape& shape, bool by_profiling_name, const Words& w);
  static Exchange exchange_among(const Shape& shape, const Library& library, const Words& words);
  void count(const Shape& shape, const Library& library, const Words& words, Exchange exchange, std::int64_t start,
             std::int64_t end);
  void count_failure(const Library& library, std::int64_t spent);
  Counter& counter_for(const Shape& shape, const Library& library, const Words& words, const Counter* origin);
  Counter& look_up(const Library& library, const Words& words, const Counter* origin);
  Counter& find_or_add(const Library& library, Key key);
  Counter& void_counter(const Library& library);
  Counter& find(const Key& key);

  const char* profiling_name_;
  Shape shape_;
  std::array<std::atomic<void*>, 2> functions_{};
  std::mutex mutex_;
  Recent latest_{};
  std::array<Recent, 8> recent_{};
  Counter* void_counter_ = nullptr;
  std::array<Counter, slots>* counters_ = nullptr;
  std::size_t used_ = 0;
};

}  // namespace teamtune::tool
