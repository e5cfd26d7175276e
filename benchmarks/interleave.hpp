#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace teamtune::benchmarks {

/// Calls each sampler once a round, in shuffled order, and returns the samples of each.
inline std::vector<std::vector<double>> interleave(const std::vector<std::function<double()>>& samplers, int rounds) {
  std::vector<std::vector<double>> samples(samplers.size());
  std::vector<std::size_t> order(samplers.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t i : order) samples[i].push_back(samplers[i]());
  }
  return samples;
}

}  // namespace teamtune::benchmarks
