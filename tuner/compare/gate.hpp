#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace teamtune {

/// How one launch of a command ended.
struct Attempt {
  std::optional<LaunchResults> results{};
  /// Why the command itself failed. With no results and no failure, the budget cut it short.
  std::string failure{};
  /// A warning about a launch that was cut short after an unusually long time.
  std::string overrun{};
};

struct GatePlan {
  Criteria criteria;
  NameFilter wanted = name_filter("");
  std::uint64_t seed = 1;
  /// Runs one side's command on the benchmarks with these selectors, or on all when there are none.
  std::function<Attempt(Side, const std::vector<std::string>&)> launch;
  std::function<double()> seconds_left;
  /// Called with the rounds so far and the rows still undecided.
  std::function<void(std::size_t, std::size_t)> on_round = [](std::size_t, std::size_t) {};
};

/// Launches both sides in rounds until every row is decided or no time is left for another.
/// Throws InputError when not even the first round gives something to compare with.
Comparison run_gate(const GatePlan& plan);

}  // namespace teamtune
