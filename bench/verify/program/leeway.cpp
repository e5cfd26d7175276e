#include "verify/program/leeway.hpp"

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

using Meaning = PrintedNumber::Meaning;

bool is_whole_number(const PrintedNumber& number) {
  const bool is_hexadecimal = number.text.find_first_of("xX") != std::string::npos;
  return number.text.find_first_of(is_hexadecimal ? ".pP" : ".eEdDnN") == std::string::npos;
}

// What a one in its last printed digit is, as a share of the number.
double last_digit_share(const PrintedNumber& number) {
  return 1 / std::max(1.0, std::strtod(number.digits().c_str(), nullptr));
}

// A solver stops on the first iteration under its threshold, and rounding may make that another one.
bool is_a_solvers(const PrintedNumber& actual, const PrintedNumber& expected, const Leeway& leeway) {
  const auto [smaller, larger] = std::minmax({std::abs(actual.value), std::abs(expected.value)});
  const bool is_single = leeway.reorders == Leeway::Reorders::floats;
  // Single precision leaves nothing so small, unless it leaves nothing at all.
  const double noise = is_single && (smaller == 0 || smaller > 1e-8) ? 1e-5 : 1e-11;
  switch (expected.meaning) {
    case Meaning::residual:
      return larger < noise || (larger < 1e-2 && larger < 10 * smaller);
    case Meaning::error:
      return larger < noise || (leeway.has_solver && larger < (is_single ? 1e-3 : 1e-6) && larger < 10 * smaller);
    case Meaning::iterations:
    case Meaning::steps:
      return leeway.has_solver && is_whole_number(actual) && is_whole_number(expected) &&
             smaller >= 5 * (larger - smaller) && larger - smaller <= std::max(2.0, 0.002 * smaller);
    default:
      return false;
  }
}

}  // namespace

double Leeway::share() const {
  return reorders == Reorders::floats ? 1e-4 : (reorders == Reorders::doubles ? 1e-8 : 0);
}

bool Leeway::is_tolerated(double actual, double expected) const {
  return !tolerance.empty() &&
         std::abs(actual - expected) <= (tolerance.front() * std::abs(expected)) + tolerance.back();
}

bool agrees(const PrintedNumber& actual, const PrintedNumber& expected, const Leeway& leeway) {
  if (actual.text == expected.text) return true;
  if (actual.meaning == Meaning::word || expected.meaning == Meaning::word) return false;
  if (std::isnan(actual.value) && std::isnan(expected.value)) return true;
  if (!std::isfinite(actual.value) || !std::isfinite(expected.value)) return actual.value == expected.value;
  // A checksum may have more digits than a double.
  const bool are_whole = is_whole_number(actual) && is_whole_number(expected);
  if (actual.value == expected.value && (!are_whole || std::abs(expected.value) < 0x1p53)) return true;
  if (leeway.is_tolerated(actual.value, expected.value) ||
      std::ranges::count(leeway.settings, std::pair(expected.value, actual.value)) > 0)
    return true;
  const double off = std::abs(actual.value - expected.value) / std::abs(expected.value);
  if (!are_whole && off <= leeway.least_share) return true;
  if (leeway.reorders == Leeway::Reorders::none) return false;
  if (is_a_solvers(actual, expected, leeway)) return true;
  if (are_whole) return false;

  const double share = leeway.has_solver ? std::min(1e-3, 100 * leeway.share()) : leeway.share();
  // A number that moves by much less than its last digit can still be rounded the other way, but seldom.
  const double digit = std::min(last_digit_share(actual), last_digit_share(expected));
  return off <= share + (digit <= std::min(1e-2, 1e3 * share) ? 1.01 * digit : 0);
}

}  // namespace teamtune
