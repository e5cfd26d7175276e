// A Google Benchmark program for several ranks, with claimed times. HABIT names how the ranks that do not report keep
// quiet, REPORTER the one that does, and SLOWER the factor on its time. OTHERS_FAIL is an error for the others to give.

#include <benchmark/benchmark.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

std::string setting(const char* name, const char* absent) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : absent;
}

class Silent final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>&) override {}
};

void exchange(benchmark::State& state, bool reports) {
  const double seconds = reports ? 1e-3 * std::stod(setting("SLOWER", "1")) : 1;
  for ([[maybe_unused]] auto iteration : state) {
    MPI_Barrier(MPI_COMM_WORLD);
    state.SetIterationTime(seconds);
  }
  if (const char* error = std::getenv("OTHERS_FAIL"); error != nullptr && !reports) state.SkipWithError(error);
  if (reports) state.SetLabel("a longer row than the others'");
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool reports = rank == std::stoi(setting("REPORTER", "0"));
  const std::string habit = setting("HABIT", "");
  if (!reports && habit == "drops_flag") {
    const auto is_out = [](std::string_view flag) { return flag.starts_with("--benchmark_out"); };
    argc = static_cast<int>(std::remove_if(argv, argv + argc, is_out) - argv);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RegisterBenchmark("exchange", exchange, reports)->UseManualTime()->Iterations(1);

  Silent display;
  Silent file;
  // The others come late, when they do the most harm.
  if (!reports) ::usleep(20'000);
  benchmark::RunSpecifiedBenchmarks(&display, !reports && habit == "silent_file" ? &file : nullptr);
  MPI_Finalize();
}
