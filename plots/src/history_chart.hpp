#pragma once

#include <vector>

#include "chart.hpp"
#include "history/timeline.hpp"

namespace teamtune::plots {

/// One benchmark on one named machine, with a track for each of that machine's set-ups.
struct BenchmarkHistory {
  std::string name;
  std::string machine_name;
  std::vector<const Track*> tracks{};
  std::vector<const TrackChange*> changes{};
  std::vector<const TrackChange*> unconfirmed{};
};

/// It has about `most_points` of the times, and always those beside a step.
Chart history_chart(const Timeline& timeline, const BenchmarkHistory& history, std::size_t most_points);

}  // namespace teamtune::plots
