#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <teamtune/detail/json.hpp>
#include <teamtune/launch_results.hpp>
#include <teamtune/statistics.hpp>
#include <teamtune/unpacked_file.hpp>
#include <unordered_map>
#include <unordered_set>

#include "benchmark_text.hpp"
#include "journal/environment.hpp"

namespace teamtune {
namespace {

// Finds a key in logarithmic time, however many a row has.
using Document = nlohmann::json;

// One element of "benchmarks".
struct Run {
  std::string name;
  /// "mean", "stddev" and so on; empty for a repetition.
  std::string aggregate;
  /// Files from before version 1.5 do not say which rows are aggregates.
  bool may_be_aggregate = false;
  /// Tells apart two benchmarks that were registered under one name.
  std::pair<int, int> registration;
  Observation observed;
  bool has_time = false;
};

double seconds_in_time_unit(const std::string& unit) {
  static const std::map<std::string, double> units{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit);
  if (found == units.end()) throw InputError(fmt::format("time_unit '{}' is none of ns, us, ms and s", unit));
  return found->second;
}

Run decode_run(const Document& row, const char* metric) {
  Run run{.name = row.value("run_name", row.at("name").get<std::string>()),
          .aggregate = row.value("aggregate_name", ""),
          .may_be_aggregate = !row.contains("aggregate_name") && row.value("run_type", "") != "iteration",
          .registration = {row.value("family_index", 0), row.value("per_family_instance_index", 0)},
          .observed = {.name = {}, .selector = row.value("problem_name", ""), .rough = row.value("rough", false)}};
  const auto time = row.find(metric);
  if (row.value("error_occurred", false)) {
    run.observed.cause = row.value("error_message", "an error with no message");
  } else if (row.value("skipped", false)) {
    run.observed.cause = row.value("skip_message", "");
    run.observed.skipped = true;
  } else if (time != row.end() && !time->is_null()) {
    if (!time->is_number()) throw InputError(fmt::format("{} is a {}, not a number", metric, time->type_name()));
    run.observed.seconds = std::max(0.0, time->get<double>() * seconds_in_time_unit(row.value("time_unit", "ns")));
  }
  run.has_time = time != row.end() || !run.observed.cause.empty() || run.observed.skipped;
  return run;
}

// A name that merely ends in _mean stays a benchmark, unless its repetitions or its deviation are there too.
void recognise_old_aggregates(std::vector<Run>& runs) {
  std::unordered_set<std::string> names;
  for (const Run& run : runs) {
    if (run.may_be_aggregate || run.aggregate.empty()) names.insert(run.name);
  }
  for (Run& run : runs) {
    const std::size_t split = run.name.rfind('_');
    if (!run.may_be_aggregate || split == std::string::npos) continue;
    const std::string base = run.name.substr(0, split);
    const std::string suffix = run.name.substr(split + 1);
    const bool is_statistic = suffix == "mean" || suffix == "median" || suffix == "stddev" || suffix == "cv";
    if (is_statistic && (names.contains(base) || names.contains(base + "_stddev"))) {
      run.name = base;
      run.aggregate = suffix;
    }
  }
}

// An interrupted repetition counts as no more than twice the median.
double bounded_log_variance(const std::vector<double>& seconds, double centre) {
  double sum = 0;
  for (const double one : seconds) sum += std::pow(std::log(std::clamp(one / centre, 0.5, 2.0)), 2);
  return sum / static_cast<double>(seconds.size());
}

// The rows of one benchmark as one result. A single failed repetition fails it.
Observation summarise(const std::vector<const Run*>& runs) {
  for (const Run* run : runs) {
    if (!run->observed.cause.empty() && !run->observed.skipped) return run->observed;
  }
  for (const char* aggregate : {"", "median", "mean"}) {
    Observation observed;
    std::vector<double> seconds;
    for (const Run* run : runs) {
      if (run->aggregate != aggregate) continue;
      observed = run->observed;
      if (observed.skipped) return observed;
      seconds.push_back(observed.seconds);
    }
    if (seconds.empty()) continue;
    observed.seconds = median(seconds);
    if (observed.seconds == 0)
      observed.cause = "its time is missing, zero or not a number";
    else
      observed.repetition_variance = bounded_log_variance(seconds, observed.seconds);
    return observed;
  }
  return {.name = {}, .cause = "it has neither repetitions nor a mean or median"};
}

std::vector<Observation> observations_of(const std::vector<Run>& runs) {
  std::vector<const std::string*> names;
  std::unordered_map<std::string_view, std::map<std::pair<int, int>, std::vector<const Run*>>> benchmarks;
  for (const Run& run : runs) {
    auto& registrations = benchmarks[run.name];
    if (registrations.empty()) names.push_back(&run.name);
    registrations[run.registration].push_back(&run);
  }
  std::vector<Observation> observations;
  for (const std::string* name : names) {
    for (int number = 1; const auto& [registration, rows] : benchmarks[*name]) {
      Observation& observed = observations.emplace_back(summarise(rows));
      observed.name = number == 1 ? *name : fmt::format("{} #{}", *name, number);
      if (observed.selector.empty()) observed.selector = *name;
      ++number;
    }
  }
  return observations;
}

// The clock rate is left out, since on one machine it changes from launch to launch.
Settings machine_of(const Document& context) {
  Settings machine;
  const auto note = [&](const Document& record, std::initializer_list<const char*> facts) {
    for (const char* fact : facts) {
      if (const auto found = record.find(fact); found != record.end() && machine.find(fact) == nullptr)
        machine.set(fact, found->is_string() ? found->get<std::string>() : found->dump());
    }
  };
  note(context, {"host_name", "num_cpus", "library_build_type"});
  if (!context.is_object()) return machine;
  std::vector<std::int64_t> caches;
  for (const Document& cache : context.value("caches", Document()))
    caches.push_back(cache.value("size", std::int64_t{0}));
  if (!caches.empty()) machine.set("cache sizes", fmt::to_string(fmt::join(caches, " ")));
  const Document records = context.value("teamtune_machines", Document());
  for (const Document& record : records) {
    note(record, {"cpu", "gpu", "backend", "threads", "binding", "nodes", "cache", "sampling", environment_fact,
                  mpi_environment_fact});
  }
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    if (!records.empty()) machine.set(fact, machine.text_or(fact, "none"));
  }
  return machine;
}

bool is_json_file(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return !name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".json.gz"));
}

bool is_results_folder(const std::filesystem::path& path) {
  return std::filesystem::exists(path / "journal.jsonl") || std::filesystem::exists(path / "results.json");
}

std::vector<std::filesystem::path> launches_at(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  if (is_results_folder(path)) return {path / "results.json"};
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    if (entry.is_directory() ? is_results_folder(entry) : is_json_file(entry))
      files.push_back(launches_at(entry).front());
  }
  if (files.empty()) throw InputError(path.string() + " holds no .json file and no results folder");
  std::ranges::sort(files);
  return files;
}

}  // namespace

LaunchResults decode_launch(std::string text, Metric metric) {
  const char* field = metric == Metric::real_time ? "real_time" : "cpu_time";
  std::vector<Run> runs;
  bool in_benchmarks = false;
  std::size_t rows = 0;
  // Each row is dropped once read, so a large file never becomes a tree.
  const auto on_event = [&](int depth, Document::parse_event_t event, const Document& parsed) {
    if (depth == 1 && event == Document::parse_event_t::key) in_benchmarks = parsed == "benchmarks";
    if (!in_benchmarks || depth != 2 || event != Document::parse_event_t::object_end) return true;
    ++rows;
    // A fitted complexity is not a time.
    if (!parsed.contains("big_o") && !parsed.contains("rms"))
      runs.push_back(in_file(fmt::format("benchmark {}", rows), [&] { return decode_run(parsed, field); }));
    return false;
  };
  Document document;
  try {
    document = Document::parse(strict_benchmark_json(std::move(text)), on_event);
  } catch (const Document::exception& error) {
    throw InputError(
        fmt::format("not valid JSON: {}; if the program's own output is mixed in, use --benchmark_out=FILE",
                    json_error_text(error)));
  }
  if (runs.empty()) throw InputError("it has no benchmarks");
  if (std::ranges::none_of(runs, &Run::has_time))
    throw InputError(fmt::format("it has no times: none of its {} benchmarks has a {}", runs.size(), field));
  recognise_old_aggregates(runs);
  return {.machine = machine_of(document["context"]), .observations = observations_of(runs)};
}

LaunchResults read_launch(const std::filesystem::path& file, Metric metric) {
  std::string text = read_unpacked(file);
  return in_file(file.string(), [&] { return decode_launch(std::move(text), metric); });
}

std::vector<std::filesystem::path> launch_files(const std::vector<std::string>& paths) {
  std::vector<std::filesystem::path> files;
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    for (const auto& file : launches_at(path)) {
      // A pipe has no canonical name.
      std::error_code unnamed;
      const auto name = std::filesystem::canonical(file, unnamed);
      if (!unnamed && !seen.insert(name).second)
        throw InputError(file.string() + " is given twice on one side, which would count one launch as two");
      files.push_back(file);
    }
  }
  return files;
}

}  // namespace teamtune
