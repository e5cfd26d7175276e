#include "measure/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "measure/interference.hpp"

namespace teamtune {

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double geometric_mean(std::span<const double> values) {
  // Relative to the first, so that equal values give exactly that value.
  double logs = 0;
  for (const double value : values) logs += std::log(value) - std::log(values.front());
  return values.front() * std::exp(logs / static_cast<double>(values.size()));
}

double squared_deviations(std::span<const double> values) {
  const double centre = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares;
}

double variance_of(std::span<const double> values) {
  return squared_deviations(values) / std::max(1.0, static_cast<double>(values.size()) - 1);
}

double critical_t(double degrees_of_freedom, double alpha) {
  // In long double, Boost's own start-up code throws under Valgrind, and would end any application that links us.
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return quantile(complement(boost::math::students_t_distribution<double, InDouble>(degrees_of_freedom), alpha / 2));
}

Ratio Estimate::interval(double alpha) const {
  const double width = parts.empty() ? critical_t(degrees_of_freedom, alpha) * standard_error : 0;
  Ratio ratio{.value = std::exp(centre), .low = std::exp(centre - width), .high = std::exp(centre + width)};
  for (const Estimate& part : parts) {
    const Ratio own = part.interval(alpha);
    ratio.low = std::min(ratio.low, own.low);
    ratio.high = std::max(ratio.high, own.high);
  }
  return ratio;
}

LogTimes::LogTimes(std::span<const double> seconds, Trim trim) {
  // A coarse clock can report zero, which has no logarithm.
  for (const double time : seconds) winsorized.push_back(std::log(time > 0 ? time : 1e-12));
  std::vector<double> sorted = winsorized;
  std::ranges::sort(sorted);
  const std::size_t fifth = trim == Trim::none ? 0 : sorted.size() / 5;
  std::size_t rest = sorted.size() - fifth;
  if (trim == Trim::disturbed) {
    // Fewer samples could as well be luck, and give no interval worth having.
    const std::size_t needed = std::min<std::size_t>(3, sorted.size());
    const std::size_t good = undisturbed(seconds).size();
    is_calm = good >= needed;
    rest = std::min(rest, std::max(good, needed));
  }
  const auto middle = std::span(sorted).first(rest).subspan(std::min(fifth, rest / 4));
  kept = static_cast<double>(middle.size());
  mean = mean_of(middle);
  for (double& value : winsorized) value = std::clamp(value, middle.front(), middle.back());
}

Estimate LogTimes::estimate() const {
  return {.centre = mean,
          .standard_error = std::sqrt(squared_deviations(winsorized) / (kept * (kept - 1))),
          .degrees_of_freedom = kept - 1};
}

double typical(std::span<const double> seconds) {
  return seconds.size() == 1 ? seconds.front() : std::exp(LogTimes(seconds, Trim::fifths).mean);
}

double relative_error(std::span<const double> seconds) {
  if (seconds.size() < 3) return HUGE_VAL;
  const Ratio time = LogTimes(seconds, Trim::fifths).estimate().interval();
  return (time.high / time.value) - 1;
}

}  // namespace teamtune
