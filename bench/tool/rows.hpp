#pragma once

// Writes this process's counters.

#include <ctime>
#include <string_view>

#include "platform/process/counters.hpp"

namespace teamtune::tool {

bool is_counting();
/// Not under `gate`, which needs only times.
bool is_profiling();

/// A new row, which lives as long as the process. If the file cannot grow, that is said once and the row is lost.
counters::Row& add_row(counters::Kind kind, std::string_view name, std::int64_t first = 0, std::int64_t second = 0,
                       counters::Pattern pattern = counters::Pattern::local);
void add_fact(std::string_view key, std::string_view value);

inline std::string_view name_of(const counters::Row& row) { return reinterpret_cast<const char*>(&row + 1); }

/// They start as zeros.
template <class Details>
Details& details_of(counters::Row& row) {
  return *reinterpret_cast<Details*>(reinterpret_cast<char*>(&row) + row.size - sizeof(Details));
}

inline double seconds_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + (1e-9 * static_cast<double>(time.tv_nsec));
}

/// In seconds.
inline double now() { return seconds_on(CLOCK_MONOTONIC); }

/// What `now` gave, on the clock that all nodes share.
inline double in_calendar(double moment) {
  static const double offset = seconds_on(CLOCK_REALTIME) - now();
  return moment + offset;
}

}  // namespace teamtune::tool
