#include "mpi/rules/crossover.hpp"

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

// Libraries change their protocols at powers of two, and programs use them, so those are tried first.
std::int64_t middle_of(std::int64_t below, std::int64_t above, std::int64_t unit) {
  const double middle = std::sqrt(static_cast<double>(std::max(below, unit)) * static_cast<double>(above));
  const std::int64_t power = std::llround(std::exp2(std::round(std::log2(middle))));
  if (below < power && power < above) return power;
  return std::clamp<std::int64_t>(std::llround(middle) / unit * unit, below + unit, above - unit);
}

}  // namespace

std::pair<std::int64_t, std::int64_t> bisect(std::int64_t below, std::int64_t above, std::int64_t unit,
                                             const std::function<bool(std::int64_t)>& upper_wins) {
  while (above - below > std::max(unit, below / 10)) {
    const std::int64_t middle = middle_of(below, above, unit);
    (upper_wins(middle) ? above : below) = middle;
  }
  return {below, above};
}

}  // namespace teamtune
