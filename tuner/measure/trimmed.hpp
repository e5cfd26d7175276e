#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace teamtune {

/// The logarithms of some times, with the outer ones set aside.
struct Trimmed {
  /// Sets aside a fifth at each end; or, if that is more, the `slowest` and a quarter of the rest at the fast end.
  explicit Trimmed(std::span<const double> seconds, std::size_t slowest = 0);

  /// In the samples' order, with those set aside moved to the nearest that was kept.
  std::vector<double> winsorized;
  double kept;
  double mean;
};

/// Yuen's standard error of a mean, and of a difference of two whose samples were taken in pairs.
double standard_error(const Trimmed& samples);
double standard_error(const Trimmed& a, const Trimmed& b);

}  // namespace teamtune
