#pragma once

// Writes this process's tally.

#include <ctime>
#include <string_view>

#include "platform/tally.hpp"

namespace teamtune::tool {

bool is_counting();

/// A new row, which lives as long as the process. If the file cannot grow, that is said once and the row is lost.
tally::Row& add_row(tally::Kind kind, std::string_view name, std::int64_t first = 0, std::int64_t second = 0);
void add_fact(std::string_view key, std::string_view value);

inline double seconds_between(const timespec& start, const timespec& end) {
  return static_cast<double>(end.tv_sec - start.tv_sec) + (1e-9 * static_cast<double>(end.tv_nsec - start.tv_nsec));
}

inline timespec now() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return time;
}

}  // namespace teamtune::tool
