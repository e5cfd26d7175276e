// A Google Benchmark program whose times are claimed, with 1% of noise between launches, so that no test of the gate
// depends on the machine. FATE names what becomes of its second benchmark, and LOG a file that lists what ran.

#include <benchmark/benchmark.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>

#include "../library/simulated_clock.hpp"

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void claim(benchmark::State& state, const std::string& name, const std::string& fate) {
  std::ofstream(variable("LOG"), std::ios::app) << name << '\n';
  if (fate == "crash") std::raise(SIGKILL);
  if (fate == "hang") teamtune::test::hang();
  if (fate == "error") state.SkipWithError("the sum is <wrong>");
  // The simulated clock differs from launch to launch, and repeats from test to test.
  std::seed_seq seed{std::chrono::steady_clock::now().time_since_epoch().count()};
  std::mt19937 random(seed);
  const double noise = std::uniform_real_distribution(-1.0, 1.0)(random) * 0.01;
  for ([[maybe_unused]] auto iteration : state)
    state.SetIterationTime((fate == "slower" ? 1.3e-3 : 1e-3) * (1 + noise));
}

}  // namespace

int main(int argc, char** argv) {
  const auto add = [](const std::string& name, const std::string& fate) {
    if (fate != "gone") benchmark::RegisterBenchmark(name.c_str(), claim, name, fate)->UseManualTime()->Iterations(1);
  };
  add("steady", "");
  add(R"re(odd<a[2], (b|c)*>{1}+ "$x"\^?)re", variable("FATE"));
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
