#include "table/measured.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr int measured_digits = 4;

// `direction` is -1 for down, and 1 for up.
double rounded_outwards(double value, int direction) {
  const double nearest = rounded_measurement(value);
  if (!std::isnormal(value) || (nearest - value) * direction >= 0) return nearest;
  const double last_digit = std::pow(10, std::floor(std::log10(value)) + 1 - measured_digits);
  return rounded_measurement(nearest + (direction * last_digit));
}

}  // namespace

// By way of its decimal spelling, since only the double that is nearest to that prints as short.
double rounded_measurement(double value) {
  return parse_number(fmt::format("{:.{}g}", value, measured_digits)).value_or(value);
}

void set_speedup(Json& item, const Ratio& speedup) {
  item["speedup"] = rounded_measurement(speedup.value);
  item["speedup_interval"] = {rounded_outwards(speedup.low, -1), rounded_outwards(speedup.high, 1)};
}

std::optional<Ratio> speedup_in(const Json& item) {
  if (item.value("speedup", Json()).is_null()) return std::nullopt;
  const double value = item.at("speedup");
  Json interval = item.value("speedup_interval", Json());
  if (interval.is_null()) interval = {value, value};
  // An end that JSON cannot spell is null.
  const auto end = [&](int index, double unbounded) {
    return interval.at(index).is_null() ? unbounded : interval.at(index).get<double>();
  };
  return Ratio{.value = value, .low = end(0, 0), .high = end(1, HUGE_VAL)};
}

}  // namespace teamtune
