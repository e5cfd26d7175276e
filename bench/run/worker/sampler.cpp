#include "run/worker/sampler.hpp"

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <exception>
#include <string_view>
#include <teamtune/errors.hpp>

namespace teamtune {
namespace {

// BENCHMARK_* variables, read when the library loads, could repeat, filter, list or redirect our samples.
void initialize_benchmark() {
  std::array<std::string, 9> flags{"teamtune",
                                   "--benchmark_filter=all",
                                   "--benchmark_list_tests=false",
                                   "--benchmark_repetitions=1",
                                   "--benchmark_enable_random_interleaving=false",
                                   "--benchmark_out=",
                                   "--benchmark_min_warmup_time=0",
                                   "--benchmark_perf_counters=",
                                   "--benchmark_dry_run=false"};
  std::array<char*, flags.size() + 1> argv{};
  for (std::size_t i = 0; i < flags.size(); ++i) argv.at(i) = flags.at(i).data();
  int argc = flags.size();
  benchmark::Initialize(&argc, argv.data());
}

class SampleReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) seconds = run.real_accumulated_time / static_cast<double>(run.iterations);
  }

  double seconds = -1;
};

}  // namespace

double sample_as_benchmark(Trial& trial, std::int64_t launches) {
  [[maybe_unused]] static const bool initialized = (initialize_benchmark(), true);
  std::exception_ptr thrown;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunningBatch(launches)) {
      try {
        state.SetIterationTime(trial.run(launches) * static_cast<double>(launches));
      } catch (...) {
        thrown = std::current_exception();
      }
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  benchmark::RegisterBenchmark("sample", body)->Iterations(launches)->UseManualTime();
  SampleReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  if (thrown) std::rethrow_exception(thrown);
  if (reporter.seconds < 0) throw RunError("Google Benchmark did not run the sample");
  return reporter.seconds;
}

}  // namespace teamtune
