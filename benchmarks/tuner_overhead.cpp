// What teamtune itself costs, for each config and to resume a large journal: tuner_overhead SCRATCH_FOLDER

#include <sys/resource.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <teamtune/axis.hpp>
#include <teamtune/errors.hpp>

#include "common.hpp"
#include "measure/tuning.hpp"
#include "run/worker/sampler.hpp"
#include "runtime/measure/driver.hpp"
#include "search/search.hpp"

namespace teamtune::benchmarks {
namespace {

double seconds_of(const std::function<void()>& step) {
  const auto start = std::chrono::steady_clock::now();
  step();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// 4000 configs shaped like a GPU kernel's, which claim a time and take none.
class Instant final : public Experiment {
 public:
  Space space() override {
    const auto axis = [](const char* name, const char* range) {
      return Axis{.name = name, .values = parse_axis_values({.name = name, .values = {}}, range)};
    };
    Space space;
    for (const Settings& config : combinations({axis("team_size", "1:512:x2"), axis("vector_length", "1:16:x2"),
                                                axis("scratch", "1:4"), axis("tile", "1:20")})) {
      space.push_back({.config = config,
                       .facts = {{"resolved_team_size", 128},
                                 {"resolved_vector_length", 1},
                                 {"league_size", 4096},
                                 {"scratch_bytes", 0}}});
    }
    return space;
  }
  std::unique_ptr<Trial> prepare(const Settings& config) override { return std::make_unique<Claim>(config); }
  Work work() const override { return {}; }

 private:
  struct Claim final : Trial {
    explicit Claim(const Settings& config)
        : seconds(1e-3 * (1 + (static_cast<double>(std::hash<std::string>{}(config.key()) % 1000) / 300))) {}
    void poison() override {}
    double run(std::int64_t /*launches*/) override { return seconds; }
    std::string check() override { return {}; }
    double seconds;
  };
};

void measure_overhead(const std::filesystem::path& folder) {
  const auto path = folder / "overhead.jsonl";
  std::filesystem::remove(path);
  std::size_t measurements = 0;
  {
    JournalWriter journal(path);
    journal.acquire();
    journal.start("benchmark");
    journal.machine({.id = "m", .facts = {}, .warnings = {}});
    Watchdog watchdog(folder, 10);
    Instant instant;
    WatchedExperiment timed(instant,
                            Watch{.watchdog = watchdog, .timeout_seconds = 10, .sampler = sample_as_benchmark});
    const auto tune = [&](const char* name, int rows, Experiment& experiment, bool guided) {
      const ProblemId id{.machine = "m", .workload = "instant", .problem = {{"rows", rows}, {"cols", 64}}};
      const auto search = [&](const Space& space) {
        return guided ? until_stalled(guided_search(space, {}, 1, roles_of({}, space)), space)
                      : random_search(space, {}, 1);
      };
      const double seconds = seconds_of(
          [&] { tune_problem(experiment, id, {.effort = {}, .request = "r", .make_search = search}, journal); });
      const std::size_t count = journal.state().find(id)->measurements().size();
      measurements += count;
      if (name != nullptr)
        std::printf("%s: %.0f us a config over %zu configs\n", name, 1e6 * seconds / static_cast<double>(count), count);
    };
    tune("sweep", 1, timed, false);
    tune("tune", 2, timed, true);
    // The last sample's timer is still running, and would end the program.
    watchdog.allow(3600);
    for (int rows = 3; rows < 252; ++rows) tune(nullptr, rows, instant, false);
  }
  const double seconds = seconds_of([&] { read_journal(path); });
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  const auto bytes = static_cast<double>(std::filesystem::file_size(path));
  std::printf("%zu measurements, %.0f MB: read in %.1f s; peak memory %.2f times the file\n", measurements, bytes / 1e6,
              seconds, 1024.0 * static_cast<double>(usage.ru_maxrss) / bytes);
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  return teamtune::benchmarks::report_errors([&] {
    if (argc > 2 || teamtune::benchmarks::has_flag(argc, argv))
      throw teamtune::InputError("usage: tuner_overhead [SCRATCH_FOLDER]");
    teamtune::benchmarks::measure_overhead(argc > 1 ? argv[1] : ".");
  });
}
