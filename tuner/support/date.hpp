#pragma once

#include <fmt/chrono.h>

#include <ctime>
#include <string>

namespace teamtune {

/// As in "2025-03-09T14:05:00Z".
inline std::string utc_date(std::time_t time) { return fmt::format("{:%FT%TZ}", fmt::gmtime(time)); }

/// Now, as in "2025-03-09T14:05:00.250Z".
inline std::string time_to_the_millisecond() {
  timespec now{};
  std::timespec_get(&now, TIME_UTC);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now.tv_sec), now.tv_nsec / 1'000'000);
}

}  // namespace teamtune
