#pragma once

#include <cstddef>
#include <string>

#include "recorded/recording.hpp"

namespace teamtune {

struct ReplayOptions {
  std::string file;
  std::string problem;
  std::size_t evaluations = 100;
  std::size_t seeds = 20;
  std::string strategy = "guided";
  std::optional<Objective> objective;
  bool json = false;
};

/// Replays a recording once for each seed and prints the runs, or how good they were.
void print_replays(const ReplayOptions& options);

}  // namespace teamtune
