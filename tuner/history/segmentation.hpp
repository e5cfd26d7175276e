#pragma once

// Where the level of one benchmark's times changes by more than chance explains.

#include <cstddef>
#include <vector>

#include "history/ramp.hpp"

namespace teamtune {

/// The logarithms of a benchmark's times, one for each commit, and what else is known of their noise.
struct NoisySeries {
  RampFits fits;
  double least_variance = 0;
  /// The same where one side of a step has few commits, and the other not many.
  double least_variance_of_few = 0;
  /// What the repetitions of each commit's launches show.
  std::span<const double> repetition_variances;
  /// What similar benchmarks show. It makes up what a short series lacks of so many degrees of freedom.
  double others_variance = 0;
  double least_degrees = 0;
};

class Segmentation {
 public:
  /// All `views` are of one benchmark, and a change may show in any. The first has its plain times. With no change,
  /// there is a cut with a probability of about `risk` at most.
  Segmentation(std::vector<NoisySeries> views, const std::vector<std::size_t>& launches, double risk);

  /// Between one cut and the next. They cover the series.
  std::vector<Stretch> segments() const;
  const RampFits& plain() const { return views_.front().fits; }
  /// The view in which a step stands out most.
  const RampFits& clearest(Stretch stretch, std::size_t cut) const;
  /// Whether the cut is there only because a straight line through its two segments rises or falls.
  bool is_for_slope(std::size_t cut) const;

 private:
  bool is_long_enough(const RampFits& fits, Stretch segment) const;
  Ramp best_step(const RampFits& fits, Stretch stretch) const;
  bool is_real(const NoisySeries& view, const Ramp& fit, std::size_t cut) const;
  /// Positive when the step is real, and the lower the less it explains.
  double strength(Stretch stretch, std::size_t cut) const;
  Stretch around(std::size_t number) const { return {bounds_[number - 1], bounds_[number + 1]}; }

  void find_cuts();
  void add_candidates(const RampFits& fits);
  void move_to_best_place(std::size_t number);
  void remove_weak_cuts();
  void add_missed_cuts();

  std::vector<NoisySeries> views_;
  std::vector<std::size_t> launches_before_{0};
  double risk_;
  /// The cuts, between zero and the length of the series. A cut is the first position after a change.
  std::vector<std::size_t> bounds_;
  std::vector<std::size_t> slope_cuts_;
};

}  // namespace teamtune
