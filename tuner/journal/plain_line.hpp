#pragma once

// Nearly all of a large journal is `begin` and `measurement` lines just as JournalWriter spelt them, and a JSON
// document for each would cost several times what the rest of reading does. These give none for a line that is spelt in
// any other way, or has an escape or a byte outside ASCII.

#include <optional>
#include <string_view>
#include <teamtune/records.hpp>

namespace teamtune {

/// The config of a `begin` line.
std::optional<Settings> plain_begin(std::string_view line);

/// A `measurement` line about this problem, with times that its status allows.
std::optional<Measurement> plain_measurement(std::string_view line, const ProblemId& id);

}  // namespace teamtune
