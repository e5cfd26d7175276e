// A plain Google Benchmark program for gate_calibration: four kinds of work at five sizes.
// With SLOWED=N in the environment, benchmark N does a tenth more of its work.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;

void dot(const Vector& in, Vector& out) { out[0] = std::inner_product(in.begin(), in.end(), in.begin(), 0.0); }

void axpy(const Vector& in, Vector& out) {
  std::ranges::transform(in, out, out.begin(), [](double x, double y) { return x + (0.5 * y); });
}

void scan(const Vector& in, Vector& out) { std::partial_sum(in.begin(), in.end(), out.begin()); }

void gather(const Vector& in, Vector& out) {
  for (std::size_t i = 0; i < in.size(); ++i) out[i] = in[static_cast<std::size_t>(in[i])];
}

void measure(benchmark::State& state, void (*work)(const Vector&, Vector&), std::size_t size, int passes) {
  Vector in(size);
  Vector out(size);
  std::iota(in.begin(), in.end(), 0);
  std::ranges::shuffle(in, std::mt19937(1));
  for ([[maybe_unused]] auto iteration : state) {
    for (int pass = 0; pass < passes; ++pass) {
      work(in, out);
      benchmark::DoNotOptimize(out.data());
      benchmark::ClobberMemory();
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const char* slowed = std::getenv("SLOWED");
  int number = 0;
  for (const auto& [name, work] : {std::pair{"dot/", &dot}, {"axpy/", axpy}, {"scan/", scan}, {"gather/", gather}}) {
    for (std::size_t size = 256; size <= 65536; size *= 4, ++number) {
      const int passes = slowed != nullptr && slowed == std::to_string(number) ? 11 : 10;
      benchmark::RegisterBenchmark((name + std::to_string(size)).c_str(), measure, work, size, passes);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
