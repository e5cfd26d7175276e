#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <teamtune/records.hpp>

#include "measure/experiment.hpp"

namespace teamtune {

/// The most that loading and allocating can add to a first launch.
inline constexpr double longest_set_up_seconds = 0.25;

/// How much time goes into each config, and into the confirmation.
struct Effort {
  /// Launches are batched up to this length, which buries the cost of the clock and the fence.
  double sample_seconds = 1e-3;
  std::size_t min_samples = 5;
  std::size_t max_samples = 30;
  /// Sampling stops when the 95% interval is within this fraction of the estimate.
  double precision = 0.01;
  double max_seconds = 0.2;
  /// A config whose fastest of `beaten_samples` is this many times the best needs no precise time.
  double beaten_factor = 1.3;
  std::size_t beaten_samples = 2;
  /// A first launch that is hopeless by more than this is not repeated.
  double first_launch_seconds = longest_set_up_seconds;

  /// The same for the confirmation, whose times are the ones reported.
  double round_seconds = 1e-3;
  std::size_t finalists = 5;
  std::size_t min_rounds = 15;
  std::size_t max_rounds = 60;
  double confirmation_seconds = 1.5;
  /// When too many samples are disturbed, the confirmation may run this many times as long.
  std::size_t busy_factor = 4;

  /// Whether a search may judge a config by its first launch, once first launches have proved true.
  bool may_probe = false;
  /// How long a finalist runs untimed when it follows a much faster or slower one, to which the device had adapted.
  double settle_seconds = 0;

  /// For smoke tests and first looks.
  static Effort quick();
  /// The same with a first pass that only has to rank, as `tune` uses.
  Effort for_search() const;
  /// The same with a confirmation that is one of several, each in a process of its own.
  Effort for_one_of_several() const;
};

/// A config whose launch takes longer cannot win.
double hopeless_seconds(double best, double lone_launch_error);

/// How many launches of `seconds` each fill a sample of `sample_seconds`.
std::int64_t batch_for(double seconds, double sample_seconds);

/// Checks, warms up and times one config, and checks it again. `best` is the fastest time so far on this problem;
/// a config that cannot reach it gets few launches.
Measurement measure(Experiment& experiment, const Candidate& candidate, const Effort& effort,
                    double best = std::numeric_limits<double>::infinity());

}  // namespace teamtune
