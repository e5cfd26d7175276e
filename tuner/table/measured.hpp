#pragma once

// Measurements as a table has them: to four digits, since further ones are noise that a reviewer has to read.

#include <optional>

#include "measure/statistics.hpp"
#include "support/json_fwd.hpp"

namespace teamtune {

double rounded_measurement(double value);

/// Sets `speedup` and `speedup_interval`, which is rounded outwards.
void set_speedup(Json& item, const Ratio& speedup);
/// None when the item has no speed-up. Throws a JSON exception for a bad one.
std::optional<Ratio> speedup_in(const Json& item);

}  // namespace teamtune
