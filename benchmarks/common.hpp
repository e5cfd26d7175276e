#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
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

/// How many untimed launches of `seconds` each outlast what another kernel left behind, as in a confirmation.
inline std::int64_t settling_launches(double seconds, bool is_gpu) {
  return is_gpu ? 1 : 1 + static_cast<std::int64_t>(2e-3 / seconds);
}

/// For a program that takes only operands, so that `--help` is not taken for one.
inline bool has_flag(int argc, char** argv) {
  return std::any_of(argv + 1, argv + argc, [](const char* argument) { return argument[0] == '-'; });
}

/// Returns an exit status.
template <class Body>
int report_errors(const Body& body) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace teamtune::benchmarks
