#pragma once

#include "measure/experiment.hpp"

namespace teamtune {

/// Runs an experiment that knows nothing of MPI on all ranks at once. Each rank makes the same calls, and all get the
/// slowest rank's time, and the first rank's fault or reason to skip.
class InStep final : public Experiment {
 public:
  explicit InStep(Experiment& local) : local_(local) {}

  Space space() override { return local_.space(); }
  std::unique_ptr<Trial> prepare(const Settings& config) override;
  Work work() const override { return local_.work(); }

 private:
  Experiment& local_;
};

}  // namespace teamtune
