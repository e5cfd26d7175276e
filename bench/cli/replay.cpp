#include "recorded/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <set>
#include <span>
#include <teamtune/errors.hpp>

#include "cli/commands.hpp"
#include "journal/roles.hpp"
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

Json encode_runs(const Recording& recording, const std::vector<Replay>& runs) {
  Json json = Json::array();
  for (const Replay& run : runs) {
    json.push_back({{"seed", run.seed},
                    {"pick", run.pick ? encode(recording.measurements[*run.pick].config) : Json()},
                    {"trace", encode_visits(recording, run.trace)},
                    {"confirmation", encode_visits(recording, run.confirmation)}});
  }
  return json;
}

std::size_t configs_in(std::span<const Visit> visits) {
  std::set<std::size_t> indices;
  for (const Visit& visit : visits) indices.insert(visit.index);
  return indices.size();
}

void print_scores(const Recording& recording, const std::vector<Replay>& runs) {
  constexpr double never = std::numeric_limits<double>::infinity();
  std::vector<double> times;
  times.reserve(recording.measurements.size());
  for (const std::vector<double>& costs : costs_of(recording)) times.push_back(costs.empty() ? never : typical(costs));
  // A withheld config costs its time, but cannot win.
  std::vector<double> winning = times;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (is_withheld(recording.measurements[i].facts)) winning[i] = never;
  }
  const auto optimum = std::ranges::min_element(winning);
  const auto is_close = [&](std::size_t index) { return winning[index] <= 1.05 * *optimum; };

  double quality = 0;
  std::size_t close = 0;
  std::vector<double> until_close;
  for (const Replay& run : runs) {
    quality += run.pick ? *optimum / times[*run.pick] : 0;
    close += run.pick && is_close(*run.pick) ? 1 : 0;
    const auto first = std::ranges::find_if(run.trace, is_close, &Visit::index);
    const std::span visits(run.trace.begin(), first == run.trace.end() ? first : first + 1);
    double spent = 0;
    for (const auto& [index, launches] : visits)
      spent += times[index] < never ? static_cast<double>(launches) * times[index] : 0;
    until_close.push_back(
        first == run.trace.end() ? never : (recording.scores ? static_cast<double>(configs_in(visits)) : spent));
  }
  const double middle = median(until_close);
  fmt::print("{} configs; the optimum is {} with {}\n", times.size(),
             recording.scores ? score_text(*recording.scores, optimum - winning.begin()) : format_seconds(*optimum),
             recording.measurements[optimum - winning.begin()].config.text());
  fmt::print("mean of optimum / pick after {} configs: {:.4f}\n", configs_in(runs.front().trace),
             quality / static_cast<double>(runs.size()));
  fmt::print("picks within 5% of the optimum: {} of {}\n", close, runs.size());
  const auto amount = [&] { return recording.scores ? fmt::format("{:g}", middle) : format_seconds(middle); };
  fmt::print("median {} until a config within 5% is tried: {}\n", recording.scores ? "configs" : "kernel time",
             middle < never ? amount() : "never");
}

void note_skipped(std::span<const Recording> recordings) {
  std::size_t all = 0;
  std::size_t skipped = 0;
  for (const Recording& recording : recordings) {
    all += recording.measurements.size();
    skipped += std::ranges::count(recording.measurements, Status::skipped, &Measurement::status);
  }
  if (skipped > 0)
    fmt::print(stderr, "note: {} of the {} configs were skipped, so the search leaves them out\n", skipped, all);
}

bool has_nothing_correct(const Recording& recording) {
  return std::ranges::count(recording.measurements, Status::ok, &Measurement::status) == 0;
}

struct Runs {
  std::size_t evaluations = 100;
  std::size_t seeds = 20;
  bool is_random = false;
  bool as_json = false;
};

void replay_in_order(const std::vector<Recording>& recordings, const Runs& asked) {
  std::vector<std::deque<ProblemRecord>> earlier(asked.seeds);
  Json problems = Json::array();
  for (const Recording& recording : recordings) {
    std::vector<Replay> runs;
    runs.reserve(asked.seeds);
    for (std::size_t i = 0; i < asked.seeds; ++i)
      runs.push_back(replay(recording, asked.evaluations, i + 1, asked.is_random, &earlier[i]));
    const ProblemId& id = recording.id;
    if (asked.as_json) {
      problems.push_back({{"machine", id.machine},
                          {"workload", id.workload},
                          {"problem", encode(id.problem)},
                          {"runs", encode_runs(recording, runs)}});
      continue;
    }
    fmt::print("{}{}\n", &recording == &recordings.front() ? "" : "\n", printable(id.text()));
    print_scores(recording, runs);
  }
  if (asked.as_json) fmt::print("{}\n", dump({{"objective", "time"}, {"problems", problems}}));
}

}  // namespace

int replay_command(CLI::App& app, const Arguments& arguments) {
  std::string file;
  std::string problem;
  Runs asked;
  std::optional<Objective> objective;
  bool is_in_order = false;
  app.add_option("file", file, "A T4 file, a Kernel Tuner cache, a journal or a results folder")->required();
  app.add_option("--evaluations", asked.evaluations, "Configs to try in each run")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  app.add_option("--seeds", asked.seeds, "Runs, with seeds from 1 up")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  add_strategy_option(app, asked.is_random);
  add_problem_option(app, problem);
  const auto add_objective = [&](const char* option, bool is_maximized, const char* help) {
    const auto choose = [&objective, is_maximized](const std::string& name) { objective = {name, is_maximized}; };
    return app.add_option_function<std::string>(option, choose, help)->type_name("NAME");
  };
  CLI::Option* minimize =
      add_objective("--minimize", false, "Rank by this measurement, in place of the file's objective");
  CLI::Option* maximize = add_objective("--maximize", true, "The same for one that is better high")->excludes(minimize);
  app.add_flag("--in-order", is_in_order, "Replay a journal's problems in turn, each knowing those before it")
      ->excludes(minimize)
      ->excludes(maximize);
  app.add_flag("--json", asked.as_json, "Print every run's pick and trace");
  parse(app, arguments);
  if (is_in_order) {
    std::vector<Recording> recordings = read_recordings(file, problem);
    const std::size_t left_out = std::erase_if(recordings, has_nothing_correct);
    if (recordings.empty()) throw InputError(file + " has no correct config");
    if (left_out > 0) fmt::print(stderr, "note: problems with no correct config, which are left out: {}\n", left_out);
    note_skipped(recordings);
    replay_in_order(recordings, asked);
    return 0;
  }

  const Recording recording = read_recording(file, problem, objective);
  if (has_nothing_correct(recording))
    throw InputError(fmt::format("{} has no correct config with a value for {}", file, objective_name(recording)));
  const auto lacks_value = [](const Measurement& one) { return one.status != Status::ok && one.reason == "correct"; };
  if (const auto unranked = std::ranges::count_if(recording.measurements, lacks_value); unranked > 0) {
    fmt::print(stderr, "note: {} of the {} configs are wrong or have no value for {}, and count as failed\n", unranked,
               recording.measurements.size(), printable(objective_name(recording)));
  }
  note_skipped({&recording, 1});
  std::vector<Replay> runs;
  for (std::uint64_t seed = 1; seed <= asked.seeds; ++seed)
    runs.push_back(replay(recording, asked.evaluations, seed, asked.is_random));
  if (asked.as_json) {
    fmt::print("{}\n", dump({{"objective", objective_name(recording)}, {"runs", encode_runs(recording, runs)}}));
  } else {
    print_scores(recording, runs);
  }
  return 0;
}

}  // namespace teamtune
