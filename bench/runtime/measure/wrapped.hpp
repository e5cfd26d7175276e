#pragma once

// Bases for a trial or an experiment that adds something to another, and passes the rest on.

#include <memory>

#include "measure/experiment.hpp"

namespace teamtune {

class WrappedTrial : public Trial {
 public:
  explicit WrappedTrial(std::unique_ptr<Trial> inner) : inner_(std::move(inner)) {}

  void poison() override { inner_->poison(); }
  double run(std::int64_t launches) override { return inner_->run(launches); }
  bool can_batch() const override { return inner_->can_batch(); }
  std::int64_t largest_batch() const override { return inner_->largest_batch(); }
  double lone_launch_error() const override { return inner_->lone_launch_error(); }
  bool runs_host_code() const override { return inner_->runs_host_code(); }
  Settings facts() override { return inner_->facts(); }

 protected:
  std::unique_ptr<Trial> inner_;
};

class WrappedExperiment : public Experiment {
 public:
  explicit WrappedExperiment(Experiment& inner) : inner_(inner) {}

  Space space() override { return inner_.space(); }
  Work work() const override { return inner_.work(); }

 protected:
  Experiment& inner_;
};

}  // namespace teamtune
