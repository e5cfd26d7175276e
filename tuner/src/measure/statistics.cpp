#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <teamtune/statistics.hpp>
#include <vector>

namespace teamtune {
namespace {

// The logarithms of some times, with the outer 20% at each end set aside.
struct Trimmed {
  explicit Trimmed(std::span<const double> seconds) {
    // A coarse clock can report zero, which has no logarithm.
    for (const double time : seconds) winsorized.push_back(std::log(std::max(time, 1e-12)));
    std::vector<double> sorted = winsorized;
    std::ranges::sort(sorted);
    const auto middle = std::span(sorted).subspan(sorted.size() / 5, sorted.size() - (2 * (sorted.size() / 5)));
    kept = static_cast<double>(middle.size());
    mean = std::accumulate(middle.begin(), middle.end(), 0.0) / kept;
    for (double& value : winsorized) value = std::clamp(value, middle.front(), middle.back());
  }

  /// In the samples' order, with those set aside moved to the nearest that was kept.
  std::vector<double> winsorized;
  double kept;
  double mean;
};

double half_width(const std::vector<double>& winsorized, double kept, double alpha) {
  const double mean =
      std::accumulate(winsorized.begin(), winsorized.end(), 0.0) / static_cast<double>(winsorized.size());
  double squares = 0;
  for (const double value : winsorized) squares += (value - mean) * (value - mean);
  return critical_t(kept - 1, alpha) * std::sqrt(squares / (kept * (kept - 1)));
}

double squared_log_deviations(std::span<const double> values) {
  const double centre = geometric_mean(values);
  double squares = 0;
  for (const double value : values) squares += std::pow(std::log(value / centre), 2);
  return squares;
}

}  // namespace

double typical(std::span<const double> seconds) {
  return seconds.size() == 1 ? seconds.front() : std::exp(Trimmed(seconds).mean);
}

double relative_error(std::span<const double> seconds) {
  if (seconds.size() < 3) return std::numeric_limits<double>::infinity();
  const Trimmed trimmed(seconds);
  return std::expm1(half_width(trimmed.winsorized, trimmed.kept, 0.05));
}

Ratio paired_ratio(std::span<const double> a, std::span<const double> b, double alpha) {
  const Trimmed above(a);
  const Trimmed below(b);
  std::vector<double> differences(a.size());
  std::ranges::transform(above.winsorized, below.winsorized, differences.begin(), std::minus<>());
  const double centre = above.mean - below.mean;
  const double width = half_width(differences, above.kept, alpha);
  return {.value = std::exp(centre), .low = std::exp(centre - width), .high = std::exp(centre + width)};
}

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

double geometric_mean(std::span<const double> values) {
  // Relative to the first, so that equal values give exactly that value.
  double logs = 0;
  for (const double value : values) logs += std::log(value) - std::log(values.front());
  return values.front() * std::exp(logs / static_cast<double>(values.size()));
}

Ratio LogRatio::interval(double alpha) const {
  const double width = critical_t(degrees_of_freedom, alpha) * standard_error;
  return {.value = std::exp(centre), .low = std::exp(centre - width), .high = std::exp(centre + width)};
}

double LogRatio::one_sided_p() const {
  const double t = std::abs(centre) / std::max(standard_error, 1e-12);
  return std::isfinite(t) ? cdf(complement(boost::math::students_t(degrees_of_freedom), t)) : 1;
}

LogRatio pooled_log_ratio(std::span<const double> a, std::span<const double> b) {
  const auto above = static_cast<double>(a.size());
  const auto below = static_cast<double>(b.size());
  const double variance = (squared_log_deviations(a) + squared_log_deviations(b)) / (above + below - 2);
  return {.centre = std::log(geometric_mean(a) / geometric_mean(b)),
          .standard_error = std::sqrt(variance * ((1 / above) + (1 / below))),
          .degrees_of_freedom = above + below - 2};
}

LogRatio paired_log_ratio(std::span<const double> a, std::span<const double> b) {
  std::vector<double> ratios(a.size());
  std::ranges::transform(a, b, ratios.begin(), std::divides<>());
  const auto pairs = static_cast<double>(ratios.size());
  return {.centre = std::log(geometric_mean(ratios)),
          .standard_error = std::sqrt(squared_log_deviations(ratios) / (pairs - 1) / pairs),
          .degrees_of_freedom = pairs - 1};
}

double critical_t(double degrees_of_freedom, double alpha) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), alpha / 2));
}

}  // namespace teamtune
