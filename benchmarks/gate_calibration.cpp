// How often `gate` and `compare` raise a false alarm, and how often they catch a real slowdown.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <teamtune/errors.hpp>

#include "cli/gate_commands.hpp"
#include "common.hpp"
#include "compare/gate.hpp"
#include "compare/launch_files.hpp"
#include "platform/clock.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/process.hpp"

namespace teamtune::benchmarks {
namespace {

constexpr int suite_size = 20;

struct Trials {
  int gates = 100;
  double budget_seconds = 120;
  double min_seconds = 0.02;
};

// The standard deviation of one launch's time, relative to it, worked back from a paired row's interval.
double launch_noise(const ComparedRow& row) {
  const auto pairs = static_cast<double>(row.launches[baseline_side]);
  const Ratio interval = row.interval.value();
  return std::log(interval.high / interval.value) / critical_t(pairs - 1, 0.05) * std::sqrt(pairs / 2);
}

Comparison live_gate(const Trials& trials, int number, const std::string& candidate_setting) {
  const std::string subject = shell_text({std::filesystem::path(own_executable()).replace_filename("gate_subject")});
  // Both get the variable, since the size of the environment moves the stack.
  GateCommands commands({"SLOWED=-1 " + subject, candidate_setting + ' ' + subject},
                        {.min_seconds = trials.min_seconds, .time = {}}, {});
  const double deadline = seconds_now() + trials.budget_seconds;
  const auto left = [=] { return deadline - seconds_now(); };
  return run_gate(
      {.criteria = {},
       .seed = static_cast<std::uint64_t>(number),
       .launch = [&](Side side, const std::vector<std::string>& names) { return commands.launch(side, names, left()); },
       .seconds_left = left});
}

void run_unchanged(const Trials& trials) {
  int failed = 0;
  std::vector<double> noise;
  for (int gate = 1; gate <= trials.gates; ++gate) {
    const Comparison comparison = live_gate(trials, gate, "SLOWED=-1");
    failed += comparison.status() == 0 ? 0 : 1;
    std::ranges::transform(comparison.rows, std::back_inserter(noise), launch_noise);
    fmt::print(stderr, "{} of {} failed\n", failed, gate);
  }
  std::ranges::sort(noise);
  fmt::print(
      "unchanged: {} of {} gates failed; launch noise {:.1f}% in the median row, {:.1f}% at the 90th percentile\n",
      failed, trials.gates, 100 * median(noise), 100 * noise.at(noise.size() * 9 / 10));
}

void run_slowed(const Trials& trials) {
  constexpr std::array noise_limits{0.05, 0.1, 0.2, HUGE_VAL};
  std::array<int, noise_limits.size()> gates{};
  std::array<int, noise_limits.size()> caught{};
  std::vector<double> seconds;
  for (int gate = 0; gate < trials.gates; ++gate) {
    const double start = seconds_now();
    const ComparedRow row =
        live_gate(trials, gate, fmt::format("SLOWED={}", gate % suite_size)).rows.at(gate % suite_size);
    seconds.push_back(seconds_now() - start);
    const auto band = std::ranges::upper_bound(noise_limits, launch_noise(row)) - noise_limits.begin();
    ++gates.at(band);
    caught.at(band) += row.fails ? 1 : 0;
    fmt::print(stderr, "{}: {}, ratio {:.3f}, noise {:.3f}, {} pairs, {:.0f} s\n", row.name, to_string(row.outcome),
               row.ratio.value(), launch_noise(row), row.launches[baseline_side], seconds.back());
  }
  for (std::size_t band = 0; band < gates.size(); ++band)
    fmt::print("launch noise under {:g}%: caught {} of {}\n", 100 * noise_limits.at(band), caught.at(band),
               gates.at(band));
  fmt::print("a gate took {:.0f} s in the median and {:.0f} s at most\n", median(seconds), std::ranges::max(seconds));
}

// Every row has log-normal launch noise. A launch costs what Google Benchmark takes to settle on an iteration count.
Comparison simulated_gate(const Trials& trials, std::mt19937_64& random, double noise, double slowdown) {
  double left = trials.budget_seconds;
  const auto launch = [&](Side side, const std::vector<std::string>& names) {
    LaunchResults results;
    for (int row = 0; row < suite_size; ++row) {
      const std::string name = std::to_string(row);
      if (!names.empty() && !std::ranges::binary_search(names, name)) continue;
      const double seconds =
          (side == candidate_side && row == 0 ? slowdown : 1) * std::lognormal_distribution(0.0, noise)(random);
      results.observations.push_back({.name = name, .selector = name, .seconds = seconds});
      left -= 2 * trials.min_seconds;
    }
    left -= 0.01;
    return Attempt{.results = results};
  };
  return run_gate({.criteria = {}, .seed = random(), .launch = launch, .seconds_left = [&] { return left; }});
}

void run_simulated(const Trials& trials) {
  std::mt19937_64 random(1);
  fmt::print("launch noise, and of {} gates those that fail unchanged, and at 10%, 20% and 50% slower\n", trials.gates);
  for (const double noise : {0.02, 0.05, 0.1, 0.15, 0.2, 0.3}) {
    fmt::print("{:3.0f}%", 100 * noise);
    for (const double slowdown : {1.0, 1.1, 1.2, 1.5}) {
      int failed = 0;
      for (int gate = 0; gate < trials.gates; ++gate)
        failed += simulated_gate(trials, random, noise, slowdown).status() == 0 ? 0 : 1;
      fmt::print("{:6}", failed);
    }
    fmt::print("\n");
  }
}

void run_splits(const std::vector<std::string>& paths) {
  constexpr int splits = 10'000;
  std::vector<LaunchResults> launches;
  for (const auto& file : find_launch_files(paths).files) launches.push_back(read_launch(file, Metric::real_time));
  std::mt19937_64 random(1);
  for (std::size_t per_side = 1; per_side <= std::min<std::size_t>(5, launches.size() / 2); ++per_side) {
    std::array<int, 4> statuses{};
    for (int split = 0; split < splits; ++split) {
      std::ranges::shuffle(launches, random);
      Evidence evidence;
      for (std::size_t i = 0; i < 2 * per_side; ++i)
        evidence.add(i < per_side ? baseline_side : candidate_side, launches[i]);
      ++statuses.at(compare(evidence, {}).status());
    }
    fmt::print("{0} against {0}: of {1} splits, {2} had status 1 and {3} status 3\n", per_side, splits, statuses[1],
               statuses[3]);
  }
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  using namespace teamtune::benchmarks;
  Trials trials;
  std::vector<std::string> paths;
  CLI::App app;
  app.require_subcommand(1)->fallthrough();
  app.add_option("--gates", trials.gates)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--budget", trials.budget_seconds, "Seconds for each gate")->capture_default_str();
  app.add_option("--min-time", trials.min_seconds, "Seconds for each benchmark")->capture_default_str();
  app.add_subcommand("unchanged", "Gate a program against itself")->callback([&] { run_unchanged(trials); });
  app.add_subcommand("slowed", "Slow one of its 20 benchmarks by 10%")->callback([&] { run_slowed(trials); });
  app.add_subcommand("simulated", "Gate made-up times, on a made-up clock")->callback([&] { run_simulated(trials); });
  auto* splits = app.add_subcommand("splits", "Compare random sets of one program's launches");
  splits->add_option("launches", paths)->required();
  splits->callback([&] { run_splits(paths); });
  int status = 0;
  return report_errors([&] {
           try {
             app.parse(argc, argv);
           } catch (const CLI::ParseError& error) {
             status = app.exit(error);
           }
         }) +
         status;
}
