#include "compare/launch_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "benchmark_rows.hpp"
#include "benchmark_text.hpp"
#include "compare/programs.hpp"
#include "journal/environment.hpp"
#include "measure/statistics.hpp"
#include "recorded/unpacked_file.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// A name that merely ends in _mean stays a benchmark, unless its repetitions or its deviation are there too.
void recognise_old_aggregates(std::vector<BenchmarkRow>& runs) {
  std::unordered_set<std::string> names;
  for (const BenchmarkRow& run : runs) {
    if (run.may_be_aggregate || run.aggregate.empty()) names.insert(run.name);
  }
  for (BenchmarkRow& run : runs) {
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
Observation summarise(const std::vector<const BenchmarkRow*>& runs) {
  for (const BenchmarkRow* run : runs) {
    if (!run->observed.cause.empty() && !run->observed.skipped) return run->observed;
  }
  for (const char* aggregate : {"", "median", "mean"}) {
    Observation observed;
    std::vector<double> seconds;
    for (const BenchmarkRow* run : runs) {
      if (run->aggregate != aggregate) continue;
      observed = run->observed;
      if (observed.skipped) return observed;
      seconds.push_back(observed.seconds);
    }
    if (seconds.empty()) continue;
    observed.seconds = median(seconds);
    if (observed.seconds == 0)
      observed.cause = no_time_cause;
    else
      observed.repetition_variance = bounded_log_variance(seconds, observed.seconds);
    return observed;
  }
  return {.name = {}, .cause = "it has neither repetitions nor a mean or median"};
}

std::vector<Observation> observations_of(const std::vector<BenchmarkRow>& runs) {
  std::vector<const std::string*> names;
  std::unordered_map<std::string_view, std::map<std::pair<int, int>, std::vector<const BenchmarkRow*>>> benchmarks;
  for (const BenchmarkRow& run : runs) {
    auto& registrations = benchmarks[run.name];
    if (registrations.empty()) names.push_back(&run.name);
    registrations[run.registration].push_back(&run);
  }
  std::vector<Observation> observations;
  for (const std::string* name : names) {
    for (int number = 1; const auto& [registration, rows] : benchmarks[*name]) {
      Observation& observed = observations.emplace_back(summarise(rows));
      observed.name = *name;
      // Another benchmark may really be called "solve #2".
      while (number > 1 && benchmarks.contains(observed.name)) observed.name = fmt::format("{} #{}", *name, number++);
      number = std::max(number, 2);
      if (observed.selector.empty()) observed.selector = *name;
    }
  }
  return observations;
}

// A user's own context may have any of these names, and is always text.
nlohmann::json list_in(const nlohmann::json& context, const char* name) {
  const auto found = context.find(name);
  return found != context.end() && found->is_array() ? *found : nlohmann::json::array();
}

// The clock rate is left out, since on one machine it changes from launch to launch.
Settings machine_of(const nlohmann::json& context) {
  Settings machine;
  const auto note = [&](const nlohmann::json& record, std::initializer_list<const char*> facts) {
    for (const char* fact : facts) {
      if (const auto found = record.find(fact); found != record.end() && machine.find(fact) == nullptr)
        machine.set(fact, found->is_string() ? found->get<std::string>() : found->dump());
    }
  };
  note(context, {"host_name", "num_cpus", "library_build_type"});
  std::vector<std::int64_t> caches;
  for (const auto& cache : list_in(context, "caches"))
    caches.push_back(in_file("caches", [&] { return field_or(cache, "size", std::int64_t{0}); }));
  if (!caches.empty()) machine.set("cache sizes", fmt::to_string(fmt::join(caches, " ")));
  const auto records = list_in(context, "teamtune_machines");
  for (const auto& record : records) {
    note(record, {"cpu", "gpu", "backend", "threads", "binding", "nodes", "cache", "sampling", environment_fact,
                  mpi_environment_fact});
  }
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    if (!records.empty()) machine.set(fact, machine.text_or(fact, "none"));
  }
  return machine;
}

}  // namespace

LaunchResults decode_launch(std::string text, Metric metric) {
  const char* field = metric == Metric::real_time ? "real_time" : "cpu_time";
  const bool has_lost_start = restore_lost_start(text);
  auto [context, runs] = parse_benchmark_file(strict_benchmark_json(std::move(text)), field);
  if (runs.empty()) throw InputError("it has no benchmarks");
  if (std::ranges::none_of(runs, &BenchmarkRow::has_time))
    throw InputError(fmt::format("it has no times: none of its {} benchmarks has a {}", runs.size(), field));
  recognise_old_aggregates(runs);
  return {.machine = machine_of(context),
          .observations = observations_of(runs),
          .program = context.is_object() ? field_or(context, "executable", "") : "",
          .warning = has_lost_start ? "its start is lost, with any benchmarks there, as when another MPI rank empties "
                                      "the file while rank 0 writes it"
                                    : ""};
}

LaunchResults read_launch(const std::filesystem::path& file, Metric metric) {
  std::string text = read_unpacked(file);
  LaunchResults launch = in_file(file.string(), [&] { return decode_launch(std::move(text), metric); });
  if (!launch.warning.empty()) launch.warning = file.string() + ": " + launch.warning;
  return launch;
}

}  // namespace teamtune
