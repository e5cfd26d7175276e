#pragma once

#include "runtime/measure/watched_experiment.hpp"

namespace teamtune {

/// Runs each sample of another experiment as a Google Benchmark with manual time, under the watchdog.
class TimedExperiment final : public WatchedExperiment {
 public:
  TimedExperiment(Experiment& inner, Watchdog& watchdog, double timeout_seconds);
};

}  // namespace teamtune
