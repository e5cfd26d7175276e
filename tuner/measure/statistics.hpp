#pragma once

#include <span>

namespace teamtune {

/// The time we report for some samples: the geometric mean of their middle 60%. An interrupted sample does not
/// move it, and unlike the median it has a usable interval at five samples.
double typical(std::span<const double> seconds);

/// Half the width of the 95% interval of `typical`, relative to it. Infinite below three samples.
double relative_error(std::span<const double> seconds);

struct Ratio {
  double value;
  double low;
  double high;
};

/// typical(a) / typical(b) for samples taken in pairs, with Yuen's interval at confidence 1 - alpha.
/// Needs at least two pairs.
Ratio paired_ratio(std::span<const double> a, std::span<const double> b, double alpha);

/// Both need at least one value.
double median(std::span<const double> values);
double geometric_mean(std::span<const double> values);

/// The logarithm of a ratio of geometric means, as a Student's t estimate.
struct LogRatio {
  double centre;
  double standard_error;
  double degrees_of_freedom;

  /// At confidence 1 - alpha.
  Ratio interval(double alpha) const;
  /// How often a true ratio of 1 gives an estimate this far out on this side.
  double one_sided_p() const;
};

/// For a over b, when both have one variance. Needs three values in all.
LogRatio pooled_log_ratio(std::span<const double> a, std::span<const double> b);
/// For a over b, taken in at least two pairs.
LogRatio paired_log_ratio(std::span<const double> a, std::span<const double> b);

/// The value that Student's t with these degrees of freedom exceeds, on either side, with probability alpha.
double critical_t(double degrees_of_freedom, double alpha);

}  // namespace teamtune
