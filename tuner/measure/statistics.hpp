#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace teamtune {

/// These need at least one value. The variance of one is zero.
double median(std::span<const double> values);
double mean_of(std::span<const double> values);
double variance_of(std::span<const double> values);
double geometric_mean(std::span<const double> values);

/// The value that Student's t with these degrees of freedom exceeds, on either side, with probability alpha.
double critical_t(double degrees_of_freedom, double alpha);

struct Ratio {
  double value;
  double low;
  double high;
};

/// The logarithm of a time or of a ratio of times, with an error that follows Student's t.
struct Estimate {
  double centre;
  double standard_error = 0;
  double degrees_of_freedom = 0;
  /// For a mean of too few estimates to show their spread: those. Its interval then spans theirs.
  std::vector<Estimate> parts{};

  /// At confidence 1 - alpha.
  Ratio interval(double alpha = 0.05) const;
};

/// Which samples are set aside.
enum class Trim : std::uint8_t {
  none,
  /// A fifth at each end.
  fifths,
  /// The same; or, if they are more, the disturbed ones and a quarter of the rest at the fast end.
  disturbed,
};

/// The logarithms of some times, for Yuen's trimmed mean. With nothing set aside, that is Student's.
struct LogTimes {
  LogTimes(std::span<const double> seconds, Trim trim);

  /// Needs two samples.
  Estimate estimate() const;

  /// In the samples' order, with those set aside moved to the nearest that was kept.
  std::vector<double> winsorized;
  double kept;
  double mean;
  /// False when so many were disturbed that some of those had to be kept.
  bool is_calm = true;
};

/// The sum of the squares of the values' distances from their mean.
double squared_deviations(std::span<const double> values);

/// The time we report for some samples: the geometric mean of their middle 60%. An interrupted sample does not
/// move it, and unlike the median it has a usable interval at five samples.
double typical(std::span<const double> seconds);

/// Half the width of the 95% interval of `typical`, relative to it. Infinite below three samples.
double relative_error(std::span<const double> seconds);

}  // namespace teamtune
