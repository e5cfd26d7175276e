#pragma once

#include <fmt/chrono.h>

#include <ctime>
#include <string>

namespace teamtune {

/// As in "2025-03-09T14:05:00Z".
inline std::string utc_date(std::time_t time) { return fmt::format("{:%FT%TZ}", fmt::gmtime(time)); }

}  // namespace teamtune
