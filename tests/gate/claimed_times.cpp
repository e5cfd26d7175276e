// A Google Benchmark program whose times are claimed, with 1% of noise between launches, so that no test of the gate
// depends on the machine. FATE names what becomes of its second benchmark, and LOG a file that lists what ran.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void claim(benchmark::State& state, const std::string& name, const std::string& fate) {
  std::ofstream(variable("LOG"), std::ios::app) << name << '\n';
  if (fate == "crash") std::raise(SIGKILL);
  if (fate == "hang") ::pause();
  if (fate == "error") state.SkipWithError("the sum is <wrong>");
  std::random_device random;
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
