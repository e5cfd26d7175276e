#include "recorded/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <teamtune/errors.hpp>

#include "cli/commands.hpp"
#include "measure/statistics.hpp"
#include "recorded/recording.hpp"
#include "support/escape.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

Json encode_visits(const Recording& recording, const std::vector<Visit>& visits) {
  Json json = Json::array();
  for (const Visit& visit : visits)
    json.push_back({{"config", encode(recording.measurements[visit.index].config)}, {"launches", visit.launches}});
  return json;
}

std::string objective_name(const Recording& recording) {
  return recording.scores ? recording.scores->objective.name : "time";
}

std::string score_text(const Scores& scores, std::size_t index) {
  return printable(fmt::format("the {} {}, {:g}{}{},", scores.objective.is_maximized ? "highest" : "lowest",
                               scores.objective.name, scores.values[index], scores.unit.empty() ? "" : " ",
                               scores.unit));
}

void print_runs(const Recording& recording, const std::vector<Replay>& runs) {
  Json json = Json::array();
  for (const Replay& run : runs) {
    json.push_back({{"seed", run.seed},
                    {"pick", run.pick ? encode(recording.measurements[*run.pick].config) : Json()},
                    {"trace", encode_visits(recording, run.trace)},
                    {"confirmation", encode_visits(recording, run.confirmation)}});
  }
  fmt::print("{}\n", dump({{"objective", objective_name(recording)}, {"runs", json}}));
}

void print_scores(const Recording& recording, const std::vector<Replay>& runs) {
  constexpr double never = std::numeric_limits<double>::infinity();
  std::vector<double> times;
  times.reserve(recording.measurements.size());
  for (const std::vector<double>& costs : costs_of(recording)) times.push_back(costs.empty() ? never : typical(costs));
  const auto optimum = std::ranges::min_element(times);
  const auto is_close = [&](std::size_t index) { return times[index] <= 1.05 * *optimum; };

  double quality = 0;
  std::size_t close = 0;
  std::vector<double> until_close;
  for (const Replay& run : runs) {
    quality += run.pick ? *optimum / times[*run.pick] : 0;
    close += run.pick && is_close(*run.pick) ? 1 : 0;
    const auto first = std::ranges::find_if(run.trace, is_close, &Visit::index);
    double spent = 0;
    for (auto visit = run.trace.begin(); visit != first; ++visit)
      spent += times[visit->index] < never ? static_cast<double>(visit->launches) * times[visit->index] : 0;
    const auto configs = static_cast<double>(first - run.trace.begin() + 1);
    until_close.push_back(first == run.trace.end() ? never : (recording.scores ? configs : spent + *optimum));
  }
  const double middle = median(until_close);
  fmt::print("{} configs; the optimum is {} with {}\n", times.size(),
             recording.scores ? score_text(*recording.scores, optimum - times.begin()) : format_seconds(*optimum),
             recording.measurements[optimum - times.begin()].config.text());
  fmt::print("mean of optimum / pick after {} configs: {:.4f}\n", runs.front().trace.size(),
             quality / static_cast<double>(runs.size()));
  fmt::print("picks within 5% of the optimum: {} of {}\n", close, runs.size());
  const auto amount = [&] { return recording.scores ? fmt::format("{:g}", middle) : format_seconds(middle); };
  fmt::print("median {} until a config within 5% is tried: {}\n", recording.scores ? "configs" : "kernel time",
             middle < never ? amount() : "never");
}

}  // namespace

int replay_command(CLI::App& app, const Arguments& arguments) {
  std::string file;
  std::string problem;
  std::size_t evaluations = 100;
  std::size_t seeds = 20;
  bool is_random = false;
  std::optional<Objective> objective;
  bool as_json = false;
  app.add_option("file", file, "A T4 file, a Kernel Tuner cache, a journal or a results folder")->required();
  app.add_option("--evaluations", evaluations, "Configs to try in each run")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  app.add_option("--seeds", seeds, "Runs, with seeds from 1 up")->check(CLI::Range(1, 10'000))->capture_default_str();
  add_strategy_option(app, is_random);
  add_problem_option(app, problem);
  const auto add_objective = [&](const char* option, bool is_maximized, const char* help) {
    const auto choose = [&objective, is_maximized](const std::string& name) { objective = {name, is_maximized}; };
    return app.add_option_function<std::string>(option, choose, help)->type_name("NAME");
  };
  CLI::Option* minimize =
      add_objective("--minimize", false, "Rank by this measurement, in place of the file's objective");
  add_objective("--maximize", true, "The same for one that is better high")->excludes(minimize);
  app.add_flag("--json", as_json, "Print every run's pick and trace");
  parse(app, arguments);

  const Recording recording = read_recording(file, problem, objective);
  if (std::ranges::count(recording.measurements, Status::ok, &Measurement::status) == 0)
    throw InputError(fmt::format("{} has no correct config with a value for {}", file, objective_name(recording)));
  const auto lacks_value = [](const Measurement& one) { return one.status != Status::ok && one.reason == "correct"; };
  if (const auto unranked = std::ranges::count_if(recording.measurements, lacks_value); unranked > 0) {
    fmt::print(stderr, "note: {} of the {} configs are wrong or have no value for {}, and count as failed\n", unranked,
               recording.measurements.size(), printable(objective_name(recording)));
  }
  if (const auto skipped = std::ranges::count(recording.measurements, Status::skipped, &Measurement::status))
    fmt::print(stderr, "note: {} of the {} configs were skipped, so the search leaves them out\n", skipped,
               recording.measurements.size());
  std::vector<Replay> runs;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) runs.push_back(replay(recording, evaluations, seed, is_random));
  as_json ? print_runs(recording, runs) : print_scores(recording, runs);
  return 0;
}

}  // namespace teamtune
