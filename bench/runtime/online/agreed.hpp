#pragma once

// Every rank runs the same search. Given the same times and outcomes, it takes the same steps on each.

#include <teamtune/detail/online.hpp>

#include "runtime/measure/wrapped.hpp"

namespace teamtune {

bool on_any_rank(const Ranks& ranks, bool is_so);

/// Keeps the configs that are legal on every rank. False when the ranks have different configs.
bool agree_on_space(Space& space, const Ranks& ranks);

/// A config has the slowest rank's time, and fails if it does on any.
class AgreedExperiment final : public WrappedExperiment {
 public:
  AgreedExperiment(Experiment& local, const Ranks& ranks) : WrappedExperiment(local), ranks_(ranks) {}

  std::unique_ptr<Trial> prepare(const Settings& config) override;

 private:
  const Ranks& ranks_;
};

}  // namespace teamtune
