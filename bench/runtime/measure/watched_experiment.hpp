#pragma once

#include <functional>

#include "measure/experiment.hpp"
#include "runtime/measure/watchdog.hpp"

namespace teamtune {

/// How a process that runs configs itself keeps watch over them.
struct Watch {
  Watchdog& watchdog;
  /// For each step of a trial.
  double timeout_seconds;
  /// Takes one sample of a trial.
  std::function<double(Trial&, std::int64_t)> sampler = &Trial::run;
  /// Ranks that share CPUs wait for one another all the time, so that their waits are no sign of interference.
  bool shares_cpus = false;
};

/// Runs each step of another experiment under the watchdog.
class WatchedExperiment final : public Experiment {
 public:
  WatchedExperiment(Experiment& inner, Watch watch) : inner_(inner), watch_(std::move(watch)) {}

  Space space() override { return inner_.space(); }
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  Work work() const override { return inner_.work(); }

 private:
  Experiment& inner_;
  Watch watch_;
};

}  // namespace teamtune
