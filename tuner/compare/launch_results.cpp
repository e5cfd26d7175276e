// A user's counters share each row with Google Benchmark's own fields, and may have the same names. Two facts tell them
// apart: a counter comes after the fields, and it is a number, which no optional field is.

#include "compare/launch_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "benchmark_text.hpp"
#include "compare/profile_rows.hpp"
#include "history/stored_launch.hpp"
#include "journal/environment.hpp"
#include "measure/statistics.hpp"
#include "recorded/unpacked_file.hpp"
#include "support/json.hpp"
#include "support/json_cursor.hpp"

namespace teamtune {
namespace {

// One element of "benchmarks".
struct BenchmarkRow {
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

// Finds a key in logarithmic time, however many a context has.
using Document = nlohmann::json;

double seconds_in_time_unit(const std::string& unit) {
  static const std::map<std::string, double> units{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit);
  if (found == units.end()) throw InputError(fmt::format("time_unit '{}' is none of ns, us, ms and s", unit));
  return found->second;
}

// The members of a row, each read only when it is asked for. Of two with one name, the first is Google Benchmark's.
class RowFields {
 public:
  void read(JsonCursor& cursor) {
    members_.clear();
    cursor.members([&](std::string_view name) { members_.emplace_back(name, cursor.text_of_next()); });
  }

  bool contains(std::string_view name) const { return member(name) != members_.end(); }
  std::optional<Json> find(std::string_view name) const {
    const auto found = member(name);
    return found == members_.end() ? std::nullopt : std::optional(parse_json(found->second));
  }

  /// `absent` also stands for a counter, if `is_counter` can tell one.
  template <class Type>
  Type value(const char* name, const Type& absent, bool (*is_counter)(const Json&) = nullptr) const {
    const auto found = find(name);
    if (!found || (is_counter != nullptr && is_counter(*found))) return absent;
    return in_file(name, [&] { return found->template get<Type>(); });
  }

 private:
  using Members = std::vector<std::pair<std::string_view, std::string_view>>;
  Members::const_iterator member(std::string_view name) const {
    return std::ranges::find(members_, name, &Members::value_type::first);
  }

  Members members_;
};

// For a text or a flag that a row may lack. A counter that was NaN has become null.
template <class Type = std::string>
Type unless_counter(const RowFields& row, const char* name, const Type& absent = {}) {
  return row.value(name, absent, [](const Json& value) { return value.is_number() || value.is_null(); });
}

// Older versions have no such index, and write every counter with a point.
int index_in(const RowFields& row, const char* name) {
  return row.value(name, 0, [](const Json& value) { return value.is_number_float() || value.is_null(); });
}

// Such a row has no time.
bool is_fitted_complexity(const RowFields& row) {
  return !unless_counter(row, "big_o").empty() ||
         (row.contains("rms") && !row.contains("real_time") && !row.contains("cpu_time"));
}

BenchmarkRow decode_row(const RowFields& row, const char* metric) {
  if (!row.contains("name")) throw InputError("it has no name");
  BenchmarkRow run{
      .name = unless_counter(row, "run_name", row.value("name", std::string())),
      .aggregate = unless_counter(row, "aggregate_name"),
      .registration = {index_in(row, "family_index"), index_in(row, "per_family_instance_index")},
      .observed = {
          .name = {}, .selector = unless_counter(row, "problem_name"), .rough = unless_counter(row, "rough", false)}};
  run.may_be_aggregate = run.aggregate.empty() && unless_counter(row, "run_type") != "iteration";
  const auto time = row.find(metric);
  if (unless_counter(row, "error_occurred", false)) {
    run.observed.cause = unless_counter(row, "error_message");
    if (run.observed.cause.empty()) run.observed.cause = "an error with no message";
  } else if (unless_counter(row, "skipped", false)) {
    run.observed.cause = unless_counter(row, "skip_message");
    run.observed.skipped = true;
  } else if (time && !time->is_null()) {
    if (!time->is_number()) throw InputError(fmt::format("{} is a {}, not a number", metric, time->type_name()));
    run.observed.seconds =
        std::max(0.0, time->get<double>() * seconds_in_time_unit(row.value("time_unit", std::string("ns"))));
  }
  run.has_time = time || !run.observed.cause.empty() || run.observed.skipped;
  return run;
}

void read_rows(JsonCursor& cursor, const char* metric, std::vector<BenchmarkRow>& rows) {
  if (cursor.peek() != '[') throw InputError("benchmarks must be a list");
  RowFields row;
  std::size_t count = 0;
  cursor.items([&] {
    ++count;
    in_file([&] { return fmt::format("benchmark {}", count); },
            [&] {
              if (cursor.peek() != '{') throw InputError("it must be an object");
              row.read(cursor);
              if (!is_fitted_complexity(row)) rows.push_back(decode_row(row, metric));
            });
  });
}

// Of two keys with one name, the first is Google Benchmark's here too.
Document read_context(JsonCursor& cursor) {
  if (cursor.peek() != '{') return Document::parse(cursor.text_of_next());
  Document context = Document::object();
  cursor.members([&](std::string_view name) { context.emplace(name, Document::parse(cursor.text_of_next())); });
  return context;
}

// Says where it is not, and why that may be.
void require_json(const std::string& json) {
  try {
    const Document nothing = Document::parse(json, [](auto&&... /*event*/) { return false; });
  } catch (const Document::parse_error& error) {
    throw InputError(syntax_fault(json, error.byte, json_error_text(error)));
  } catch (const Document::exception& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }
}

// Returns the context. A large file never becomes a tree.
Document parse_rows(const std::string& json, const char* metric, std::vector<BenchmarkRow>& rows) try {
  JsonCursor cursor(json);
  Document context;
  cursor.members([&](std::string_view name) {
    if (name == "benchmarks") return read_rows(cursor, metric, rows);
    if (name != "context") return cursor.skip();
    context = read_context(cursor);
  });
  cursor.finish();
  return context;
} catch (const InputError&) {
  require_json(json);
  throw;
}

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
    for (const auto& [registration, rows] : benchmarks[*name]) {
      Observation& observed = observations.emplace_back(summarise(rows));
      observed.name = *name;
      if (observed.selector.empty()) observed.selector = *name;
    }
  }
  number_namesakes(observations);
  return observations;
}

// A user's own context may have any of these names, and is always text.
Document list_in(const Document& context, const char* name) {
  const auto found = context.find(name);
  return found != context.end() && found->is_array() ? *found : Document::array();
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
  note(context, {host_fact, "num_cpus", "library_build_type"});
  // Google Benchmark names none, but programs do, as with Kokkos's KOKKOS_COMPILER_GNU.
  for (const auto& item : context.items()) {
    if (::strcasestr(item.key().c_str(), "compiler") != nullptr) note(context, {item.key().c_str()});
  }
  std::vector<std::int64_t> caches;
  for (const auto& cache : list_in(context, "caches"))
    caches.push_back(in_file("caches", [&] { return field_or(cache, "size", std::int64_t{0}); }));
  if (!caches.empty()) machine.set("cache sizes", fmt::to_string(fmt::join(caches, " ")));
  const auto records = list_in(context, "teamtune_machines");
  for (const auto& record : records) {
    note(record, {"cpu", "gpu", "backend", "threads", "binding", "nodes", "cache", "sampling", "compiler", "mpi",
                  environment_fact, mpi_environment_fact});
  }
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    if (!records.empty()) machine.set(fact, machine.text_or(fact, "none"));
  }
  return machine;
}

bool has_format(std::string_view text, std::string_view format) {
  const std::string quoted = fmt::format("\"{}\"", format);
  for (std::size_t at = text.find(quoted); at != std::string_view::npos; at = text.find(quoted, at + 1)) {
    if (text.substr(0, text.find_last_not_of(": \t\r\n", at - 1) + 1).ends_with("\"format\"")) return true;
  }
  return false;
}

}  // namespace

bool has_own_launch_format(std::string_view text) {
  return has_format(text, profile_format) || has_format(text, history_format);
}

void number_namesakes(std::vector<Observation>& observations) {
  // Another benchmark may really be called "solve #2".
  std::unordered_map<std::string, int> last_numbers;
  for (const Observation& observed : observations) last_numbers[observed.name] = 0;
  for (Observation& observed : observations) {
    const std::string name = observed.name;
    int& number = last_numbers[name];
    if (++number == 1) continue;
    while (last_numbers.contains(observed.name = fmt::format("{} #{}", name, number))) ++number;
  }
}

LaunchResults decode_launch(std::string text, Metric metric) {
  if (has_format(text, history_format)) return decode_stored_launch(text).results;
  if (has_format(text, profile_format)) {
    if (metric == Metric::cpu_time) throw InputError("a profile has no cpu_time");
    return decode_profile(text);
  }
  const char* field = metric == Metric::real_time ? "real_time" : "cpu_time";
  const bool has_lost_start = restore_lost_start(text);
  std::vector<BenchmarkRow> runs;
  const Document context = parse_rows(strict_benchmark_json(std::move(text)), field, runs);
  if (runs.empty()) throw InputError("it has no benchmarks");
  if (std::ranges::none_of(runs, &BenchmarkRow::has_time))
    throw InputError(fmt::format("it has no times: none of its {} benchmarks has a {}", runs.size(), field));
  recognise_old_aggregates(runs);
  return {.machine = machine_of(context),
          .observations = observations_of(runs),
          .program = context.is_object() ? field_or(context, "executable", "") : "",
          .date = context.contains("date") && context["date"].is_string() ? context["date"].get<std::string>() : "",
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
