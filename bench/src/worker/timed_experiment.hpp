#pragma once

#include <teamtune/experiment.hpp>

#include "worker/watchdog.hpp"

namespace teamtune {

/// Runs each sample of another experiment as a Google Benchmark with manual time, under the watchdog.
class TimedExperiment final : public Experiment {
 public:
  TimedExperiment(Experiment& inner, Watchdog& watchdog, double timeout_seconds);

  Space space() override;
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  Work work() const override { return inner_.work(); }

 private:
  Experiment& inner_;
  Watchdog& watchdog_;
  double timeout_seconds_;
};

}  // namespace teamtune
