#pragma once

// Rank 0 alone searches, decides and writes. The others only do as it says, so no two ranks can disagree.

#include <functional>
#include <teamtune/detail/peers.hpp>

#include "runtime/measure/wrapped.hpp"

namespace teamtune {

/// On rank 0: tells the other ranks of each call before making it, and lets them go when it dies.
class Leader final : public WrappedExperiment {
 public:
  Leader(Experiment& local, const detail::Peers& ranks) : WrappedExperiment(local), ranks_(ranks) {}
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader() override;

  std::unique_ptr<Trial> prepare(const Settings& config) override;

 private:
  const detail::Peers& ranks_;
  int trials_ = 0;
};

/// On the other ranks: repeats the Leader's calls until it dies, calling `on_order` before each.
void follow(Experiment& local, const detail::Peers& ranks, const std::function<void()>& on_order);

}  // namespace teamtune
