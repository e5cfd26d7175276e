#include "measure/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "measure/trimmed.hpp"

namespace teamtune {
namespace {

// In long double, Boost's own start-up code throws under Valgrind, and would end any application that links us.
using StudentsT =
    boost::math::students_t_distribution<double,
                                         boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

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
  return std::expm1(critical_t(trimmed.kept - 1, 0.05) * standard_error(trimmed));
}

Ratio paired_ratio(std::span<const double> a, std::span<const double> b, double alpha) {
  const Trimmed above(a);
  const Trimmed below(b);
  return LogRatio{.centre = above.mean - below.mean,
                  .standard_error = standard_error(above, below),
                  .degrees_of_freedom = above.kept - 1}
      .interval(alpha);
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
  return std::isfinite(t) ? cdf(complement(StudentsT(degrees_of_freedom), t)) : 1;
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
  return quantile(complement(StudentsT(degrees_of_freedom), alpha / 2));
}

}  // namespace teamtune
