#pragma once

// Rank 0 alone searches, decides and writes. The others only do as it says, so no two ranks can disagree.

#include <functional>

#include "runtime/measure/wrapped.hpp"

namespace teamtune {

/// Gives every rank the text of rank 0.
using Broadcast = std::function<void(std::string&)>;

/// On rank 0: tells the other ranks of each call before making it, and lets them go when it dies.
class Leader final : public WrappedExperiment {
 public:
  Leader(Experiment& local, Broadcast broadcast) : WrappedExperiment(local), broadcast_(std::move(broadcast)) {}
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  ~Leader() override;

  std::unique_ptr<Trial> prepare(const Settings& config) override;

 private:
  Broadcast broadcast_;
  int trials_ = 0;
};

/// On the other ranks: repeats the Leader's calls until it dies, calling `on_order` before each.
void follow(Experiment& local, const Broadcast& broadcast, const std::function<void()>& on_order);

}  // namespace teamtune
