// A user's counters share each row with Google Benchmark's own fields, and may have the same names. Two facts tell them
// apart: a counter comes after the fields, and it is a number, which no optional field is.

#include "benchmark_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "benchmark_text.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// Finds a key in logarithmic time, however many a row has.
using Document = nlohmann::json;

double seconds_in_time_unit(const std::string& unit) {
  static const std::map<std::string, double> units{{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  const auto found = units.find(unit);
  if (found == units.end()) throw InputError(fmt::format("time_unit '{}' is none of ns, us, ms and s", unit));
  return found->second;
}

// For a text or a flag that a row may lack. A counter that was NaN has become null.
template <class Type>
auto unless_counter(const Document& row, const char* name, const Type& absent) {
  const auto found = row.find(name);
  const bool is_counter = found != row.end() && (found->is_number() || found->is_null());
  return is_counter ? decltype(field_or(row, name, absent))(absent) : field_or(row, name, absent);
}

// Older versions have no such index, and write every counter with a point.
int index_in(const Document& row, const char* name) {
  const auto found = row.find(name);
  return found != row.end() && (found->is_number_float() || found->is_null()) ? 0 : field_or(row, name, 0);
}

bool is_fitted_complexity(const Document& row) {
  return !unless_counter(row, "big_o", "").empty() ||
         (row.contains("rms") && !row.contains("real_time") && !row.contains("cpu_time"));
}

BenchmarkRow decode_row(const Document& row, const char* metric) {
  if (!row.contains("name")) throw InputError("it has no name");
  BenchmarkRow run{.name = unless_counter(row, "run_name", field_or(row, "name", "")),
                   .aggregate = unless_counter(row, "aggregate_name", ""),
                   .registration = {index_in(row, "family_index"), index_in(row, "per_family_instance_index")},
                   .observed = {.name = {},
                                .selector = unless_counter(row, "problem_name", ""),
                                .rough = unless_counter(row, "rough", false)}};
  run.may_be_aggregate = run.aggregate.empty() && unless_counter(row, "run_type", "") != "iteration";
  const auto time = row.find(metric);
  if (unless_counter(row, "error_occurred", false)) {
    run.observed.cause = unless_counter(row, "error_message", "");
    if (run.observed.cause.empty()) run.observed.cause = "an error with no message";
  } else if (unless_counter(row, "skipped", false)) {
    run.observed.cause = unless_counter(row, "skip_message", "");
    run.observed.skipped = true;
  } else if (time != row.end() && !time->is_null()) {
    if (!time->is_number()) throw InputError(fmt::format("{} is a {}, not a number", metric, time->type_name()));
    run.observed.seconds = std::max(0.0, time->get<double>() * seconds_in_time_unit(field_or(row, "time_unit", "ns")));
  }
  run.has_time = time != row.end() || !run.observed.cause.empty() || run.observed.skipped;
  return run;
}

// Takes the parser's events. Each row is dropped once read, so a large file never becomes a tree.
class RowCollector {
 public:
  explicit RowCollector(const char* metric) : metric_(metric) {}

  /// Whether the parser is to keep `parsed`.
  bool take(int depth, Document::parse_event_t event, const Document& parsed) {
    using enum Document::parse_event_t;
    if (depth == 1 && event == key) {
      in_benchmarks_ = parsed == "benchmarks";
      keys_.clear();
    }
    // Of two keys with one name, the first is Google Benchmark's. That goes for a user's context too.
    if (event == key && depth == (in_benchmarks_ ? 3 : 2)) return keys_.insert(parsed.get<std::string>()).second;
    if (!in_benchmarks_ || event == key) return true;
    if (depth == 1 && event != array_start && event != array_end) throw InputError("benchmarks must be a list");
    if (depth != 2 || event == object_start) return true;

    keys_.clear();
    in_file(fmt::format("benchmark {}", ++count_), [&] {
      if (event != object_end) throw InputError("it must be an object");
      if (!is_fitted_complexity(parsed)) rows.push_back(decode_row(parsed, metric_));
    });
    return false;
  }

  std::vector<BenchmarkRow> rows;

 private:
  const char* metric_;
  bool in_benchmarks_ = false;
  std::size_t count_ = 0;
  std::unordered_set<std::string> keys_;
};

}  // namespace

BenchmarkFile parse_benchmark_file(const std::string& strict_json, const char* metric) {
  RowCollector collector(metric);
  try {
    Document document = Document::parse(strict_json, [&](int depth, Document::parse_event_t event, Document& parsed) {
      return collector.take(depth, event, parsed);
    });
    return {.context = std::move(document["context"]), .rows = std::move(collector.rows)};
  } catch (const Document::parse_error& error) {
    throw InputError(syntax_fault(strict_json, error.byte, json_error_text(error)));
  } catch (const Document::exception& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }
}

}  // namespace teamtune
