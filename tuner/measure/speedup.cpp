#include "measure/speedup.hpp"

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

// `sign` is 1 for a gain and -1 for a loss.
bool is_significant(const Estimate& speedup, double sign, const Significance& needed) {
  if (needed.risk <= 0 || sign * speedup.centre <= std::log1p(needed.threshold)) return false;
  const Ratio bounds = speedup.interval(2 * needed.risk);
  return (sign > 0 ? bounds.low : 1 / bounds.high) > 1 + needed.margin;
}

}  // namespace

Estimate estimate_speedup(const LogTimes& a, const LogTimes& b, Design design) {
  const bool is_paired = design == Design::paired;
  const double degrees = is_paired ? std::min(a.kept, b.kept) - 1 : a.kept + b.kept - 2;
  double variance = 0;
  if (is_paired) {
    // The side that kept more samples knows its mean better.
    const double kept = degrees + 1;
    const auto weight = [&](const LogTimes& side) { return std::sqrt(kept * degrees / (side.kept * (side.kept - 1))); };
    std::vector<double> differences(a.winsorized.size());
    std::ranges::transform(a.winsorized, b.winsorized, differences.begin(),
                           [&](double above, double below) { return (above * weight(a)) - (below * weight(b)); });
    variance = squared_deviations(differences) / (kept * degrees);
  } else {
    variance =
        (squared_deviations(a.winsorized) + squared_deviations(b.winsorized)) / degrees * ((1 / a.kept) + (1 / b.kept));
  }
  return {.centre = a.mean - b.mean, .standard_error = std::sqrt(variance), .degrees_of_freedom = degrees};
}

Estimate across_processes(std::vector<Estimate> estimates, double least_variance) {
  std::vector<double> centres;
  std::vector<double> within;
  for (const Estimate& own : estimates) {
    centres.push_back(own.centre);
    within.push_back(std::pow(own.standard_error, 2));
  }
  if (estimates.size() < processes_for_interval) return {.centre = mean_of(centres), .parts = std::move(estimates)};
  // A few processes can agree by chance, more closely than each knows its own result.
  const double variance = std::max({variance_of(centres), median(within), least_variance});
  const auto count = static_cast<double>(estimates.size());
  return {.centre = mean_of(centres), .standard_error = std::sqrt(variance / count), .degrees_of_freedom = count - 1};
}

bool is_faster(const Estimate& speedup, const Significance& needed) { return is_significant(speedup, 1, needed); }

bool is_slower(const Estimate& speedup, const Significance& needed) { return is_significant(speedup, -1, needed); }

}  // namespace teamtune
