#pragma once

// Least-squares fits of one change in level to any stretch of a series, each in constant time.

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "measure/statistics.hpp"

namespace teamtune {

/// The positions from `begin` up to `end`, which is not among them.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// Level up to `from`, level again from `to` on, and straight between them. For a step the two are neighbours.
struct Ramp {
  Stretch stretch;
  std::size_t from = 0;
  std::size_t to = 0;
  double level = 0;
  double change = 0;
  /// The sum of the squared residuals.
  double squares = 0;
  double degrees_of_freedom = 0;
  /// How much the variance of one value adds to that of `change`. Zero when there is no fit.
  double weight = 0;

  /// By how much it lowers `squares`, against no change.
  double gain() const { return weight > 0 ? change * change / weight : 0; }
  double variance() const { return squares / degrees_of_freedom; }
  Estimate estimate() const;
  double at(std::size_t position) const;
};

/// The standard deviation of values around a level that seldom changes. It needs two values.
double noise_of(std::span<const double> values);

/// A series without its spikes: single values that are far from their neighbours, if they are rare.
class RampFits {
 public:
  /// Values that are known to be disturbed are left out too.
  RampFits(std::vector<double> values, std::vector<bool> is_disturbed);

  /// Also leaves out the runs of up to five values that are far from those around them, and from the level of their
  /// segment. False when there is none, or they are too many to be anything but noise.
  bool leave_out_excursions(const std::vector<Stretch>& segments);

  /// With all that are left out.
  const std::vector<double>& values() const { return values_; }
  bool is_disturbed(std::size_t position) const { return is_disturbed_[position]; }
  double noise() const { return noise_; }
  std::size_t count(Stretch stretch) const;
  double mean(Stretch stretch) const;
  /// Of the distances from that.
  double squares(Stretch stretch) const;

  Ramp ramp(Stretch stretch, std::size_t from, std::size_t to) const;
  Ramp step(Stretch stretch, std::size_t first_after) const { return ramp(stretch, first_after - 1, first_after); }
  Ramp line(Stretch stretch) const { return ramp(stretch, stretch.begin, stretch.end - 1); }
  /// The step with the most gain, of those whose first position after is among `cuts`. No fit when none has any.
  Ramp best_step(Stretch stretch, Stretch cuts) const;
  /// The best that starts at or before `from`, ends at or after `to`, and is no step.
  Ramp best_ramp(Stretch stretch, std::size_t from, std::size_t to) const;

 private:
  /// Of 1, t, t², y, ty and y², for position t and value y.
  using Sums = std::array<double, 6>;
  Sums sums(Stretch stretch) const;
  void add_up();

  std::vector<double> values_;
  std::vector<bool> is_disturbed_;
  double centre_;
  double noise_;
  std::vector<bool> is_far_;
  std::vector<Sums> sums_before_;
};

}  // namespace teamtune
