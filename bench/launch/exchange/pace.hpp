#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <teamtune/detail/peers.hpp>
#include <teamtune/settings.hpp>
#include <vector>

#include "platform/clock.hpp"
#include "platform/raw_memory.hpp"

namespace teamtune {

/// From here up, sending an unchanged buffer would time the receiver's cache, and a barrier's skew is small beside
/// the message.
inline constexpr double rewrite_from_bytes = 16 << 10;

/// A barrier may take far longer than the call that follows it, so a sample has no more isolated repeats than this.
inline constexpr std::int64_t most_isolated_repeats = 30;

/// How repeats of a collective step are timed. The result is the slowest rank's, and the same on every rank.
struct Pace {
  const detail::Peers& ranks;
  /// Whether each repeat gets a barrier and a clock of its own, instead of following on the last.
  bool isolated = false;
  /// Runs, untimed, before each isolated repeat.
  std::function<void()> prepare = [] {};
  /// Whether every repeat sends data that has just been written.
  bool has_new_data = false;

  /// Collective. For an exchange of these messages. It is one way if a rank can finish before another has begun, so
  /// that repeats would overlap.
  template <class Messages>
  static Pace of(const detail::Peers& ranks, const Messages& messages, bool is_one_way) {
    std::vector<Memory> sent;
    std::size_t largest = 0;
    for (const auto& message : messages) {
      if (message.is_outgoing) largest = std::max(largest, sent.emplace_back(message.values).bytes);
    }
    if (ranks.largest<double>(largest) < rewrite_from_bytes) return {.ranks = ranks, .isolated = ranks.any(is_one_way)};
    return {.ranks = ranks,
            .isolated = true,
            .prepare = [sent] { std::ranges::for_each(sent, rewrite_lines); },
            .has_new_data = ranks.any(!std::ranges::all_of(sent, &Memory::on_device))};
  }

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

  Settings facts() const {
    return {{"pace", isolated ? "isolated" : "back_to_back"}, {"buffers", has_new_data ? "rewritten" : "reused"}};
  }
};

}  // namespace teamtune
