#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <teamtune/detail/peers.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "platform/clock.hpp"

namespace teamtune {

/// How repeats of a collective step are timed. The result is the slowest rank's, and the same on every rank.
struct Pace {
  const detail::Peers& ranks;
  /// Whether each repeat gets a barrier and a clock of its own, instead of following on the last.
  bool isolated = false;
  /// Runs, untimed, before each isolated repeat.
  std::function<void()> prepare = [] {};

  /// The mean seconds of `step`.
  template <class Step>
  double time(std::int64_t repeats, const Step& step) const {
    return time_batches(repeats, [&](std::int64_t left) {
      Stopwatch watch;
      for (; left > 0; --left) step();
      return watch.lap();
    });
  }

  /// The same for a function that repeats the step as often as it is told, and returns the seconds that count.
  template <class Batch>
  double time_batches(std::int64_t repeats, const Batch& batch) const {
    std::vector<double> seconds(isolated ? repeats : 1);
    for (double& time : seconds) {
      line_up();
      time = batch(isolated ? 1 : repeats);
    }
    ranks.maximum(seconds.data(), seconds.size());
    return std::accumulate(seconds.begin(), seconds.end(), 0.0) / static_cast<double>(repeats);
  }

  void line_up() const {
    if (isolated) prepare();
    ranks.barrier();
  }

  Settings facts(bool rewrites_buffers) const {
    return {{"pace", isolated ? "isolated" : "back_to_back"}, {"buffers", rewrites_buffers ? "rewritten" : "reused"}};
  }
};

}  // namespace teamtune
