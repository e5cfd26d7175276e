#pragma once

#include <functional>

#include "measure/experiment.hpp"
#include "runtime/measure/watchdog.hpp"

namespace teamtune {

/// Runs each step of another experiment under the watchdog.
class WatchedExperiment : public Experiment {
 public:
  /// Takes one sample of a trial, as `Trial::run` does.
  using Sampler = std::function<double(Trial&, std::int64_t)>;

  WatchedExperiment(Experiment& inner, Watchdog& watchdog, double timeout_seconds, Sampler sampler = &Trial::run)
      : inner_(inner), watchdog_(watchdog), timeout_seconds_(timeout_seconds), sampler_(std::move(sampler)) {}

  Space space() override { return inner_.space(); }
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  Work work() const override { return inner_.work(); }

 private:
  class WatchedTrial;

  Experiment& inner_;
  Watchdog& watchdog_;
  double timeout_seconds_;
  Sampler sampler_;
};

}  // namespace teamtune
