#include "recorded/t4.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <set>
#include <teamtune/errors.hpp>
#include <unordered_set>

#include "journal/roles.hpp"
#include "measure/statistics.hpp"
#include "recorded/recording.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

double unit_seconds(const std::string& unit) {
  // The published files spell it with one l.
  if (unit == "ms" || unit == "milliseconds" || unit == "miliseconds") return 1e-3;
  if (unit == "s" || unit == "seconds") return 1;
  if (unit == "us" || unit == "microseconds") return 1e-6;
  if (unit == "ns" || unit == "nanoseconds") return 1e-9;
  throw InputError(fmt::format("unknown time unit '{}'", unit));
}

// Other tuners also have flags and lists for values, which are words to us.
Settings decode_configuration(const Json& json) {
  if (!json.is_object()) throw InputError("a configuration must be an object");
  Settings config;
  for (const auto& [name, value] : json.items())
    config.set(name, value.is_number() || value.is_string() ? decode_value(value) : Value(dump(value)));
  return config;
}

Json list_field(const Json& object, const char* name) {
  Json list = field_or(object, name, Json::array());
  if (!list.is_array() && !list.is_null())
    throw InputError(fmt::format("{} must be a list, but is {}", name, list.type_name()));
  return list;
}

struct Reported {
  double value;
  std::string unit;
};

// None when the result has no number for it.
std::optional<Reported> reported(const Json& result, const std::string& name) {
  for (const Json& measurement : list_field(result, "measurements")) {
    if (in_file("measurements", [&] { return field_or(measurement, "name", ""); }) != name) continue;
    const Json value = field_or(measurement, "value", Json());
    if (value.is_string() && parse_number(value.get<std::string>()))
      throw InputError(name + " is in quotes; it must be a JSON number");
    if (value.is_structured())
      throw InputError(fmt::format("{} must be one number, but is an {}", name, value.type_name()));
    if (value.is_number()) return Reported{.value = value.get<double>(), .unit = field_or(measurement, "unit", "")};
  }
  return std::nullopt;
}

// The samples, scaled to agree with the stated time where there is one, since that is what others rank by.
std::vector<double> decode_times(const Json& result, double unit) {
  std::vector<double> seconds;
  const Json times = field_or(result, "times", Json::object());
  for (const Json& time : in_file("times", [&] { return list_field(times, "runtimes"); })) {
    if (time.is_string() && parse_number(time.get<std::string>()))
      throw InputError("a time is in quotes; it must be a JSON number");
    if (time.is_number() && time > 0) seconds.push_back(time.get<double>() * unit);
  }
  const auto time = reported(result, "time");
  if (!time || time->value <= 0) return seconds;
  const double stated = time->value * (time->unit.empty() ? unit : unit_seconds(time->unit));
  if (seconds.empty()) return {stated};
  const double factor = stated / typical(seconds);
  for (double& one : seconds) one *= factor;
  return seconds;
}

// Zero when the result has none.
double decode_score(const Json& result, Scores& scores) {
  const auto score = reported(result, scores.objective.name);
  if (!score) return 0;
  if (score->value <= 0) {
    throw InputError(fmt::format("{} is {:g}; the search compares ratios, so an objective must be above zero",
                                 scores.objective.name, score->value));
  }
  if (!scores.unit.empty() && !score->unit.empty() && score->unit != scores.unit) {
    throw InputError(fmt::format("{} is in {} here, and in {} before; give it in one unit", scores.objective.name,
                                 score->unit, scores.unit));
  }
  if (scores.unit.empty()) scores.unit = score->unit;
  return score->value;
}

void add_result(const Json& result, double unit, Recording& recording, std::unordered_set<std::string>& seen) {
  Measurement measurement{.config = decode_configuration(field_or(result, "configuration", Json())),
                          .reason = field_or(result, "invalidity", "correct")};
  if (result.contains("teamtune_facts")) measurement.facts = decode_settings(result.at("teamtune_facts"));
  const Json correctness = result.value("correctness", Json(1));
  double score = 0;
  if (measurement.reason == "constraints") {
    measurement.status = Status::skipped;
  } else if (measurement.reason == "correct" && correctness != 0 && correctness != false) {
    measurement.seconds = decode_times(result, unit);
    if (recording.scores) score = decode_score(result, *recording.scores);
  }
  const bool can_be_ranked = recording.scores ? score > 0 : !measurement.seconds.empty();
  if (measurement.status == Status::ok && !can_be_ranked) measurement.status = Status::crashed;
  if (!seen.insert(measurement.config.key()).second) return;
  recording.measurements.push_back(std::move(measurement));
  if (recording.scores) recording.scores->values.push_back(score);
}

void require_objective(const Json& results, const Scores& scores) {
  if (std::ranges::any_of(scores.values, [](double value) { return value > 0; })) return;
  std::set<std::string> names;
  for (const Json& result : results) {
    for (const Json& measurement : list_field(result, "measurements")) names.insert(field_or(measurement, "name", ""));
  }
  if (names.empty() || names.contains(scores.objective.name)) return;
  throw InputError(fmt::format("it has no measurement '{}'; {}", scores.objective.name,
                               suggest(scores.objective.name, {names.begin(), names.end()})));
}

// For each Status.
constexpr std::array invalidities{"correct", "constraints", "correctness", "runtime", "timeout"};

}  // namespace

Recording decode_t4(const Json& document, const std::optional<Objective>& chosen) {
  if (!document.is_object() || !document.contains("results") || !document.at("results").is_array()) {
    throw InputError(
        "this is neither a teamtune journal nor a T4 file with a list of results, nor a Kernel Tuner cache");
  }
  const Json metadata = document.value("metadata", Json::object());
  const double unit = unit_seconds(in_file("metadata", [&] { return field_or(metadata, "timeunit", "ms"); }));
  Recording recording{.default_config = decode_settings(metadata.value("teamtune_default", Json::object())),
                      .measurements = {}};
  recording.is_foreign = !metadata.contains("teamtune_machine");
  if (metadata.contains("teamtune_roles")) recording.roles = decode_roles(metadata.at("teamtune_roles"));
  if (const Objective objective = chosen ? *chosen : objective_of(document.at("results")); !is_time(objective))
    recording.scores = {.objective = objective};
  std::unordered_set<std::string> seen;
  for (std::size_t number = 1; const Json& result : document.at("results"))
    in_file(fmt::format("result {}", number++), [&] { add_result(result, unit, recording, seen); });
  if (recording.scores) require_objective(document.at("results"), *recording.scores);
  return recording;
}

void write_t4(std::ostream& out, const Machine& machine, const ProblemRecord& record) {
  Json metadata{{"timeunit", "milliseconds"},
                {"teamtune_workload", record.id.workload},
                {"teamtune_problem", encode(record.id.problem)},
                {"teamtune_default", encode(record.default_config)},
                {"teamtune_machine", encode(machine)}};
  if (record.roles) metadata["teamtune_roles"] = encode(*record.roles);
  out << R"({"schema_version":"1.0.0","metadata":)" << dump(metadata) << R"(,"results":[)";
  const char* separator = "\n";
  for (const Measurement& measurement : record.measurements()) {
    const bool ok = measurement.status == Status::ok;
    Json result{{"configuration", encode(measurement.config)},
                {"times", {{"runtimes", Json::array()}}},
                {"invalidity", invalidities.at(static_cast<std::size_t>(measurement.status))},
                {"correctness", ok ? 1 : 0},
                {"measurements", Json::array()},
                {"objectives", Json::array({"time"})},
                {"teamtune_facts", encode(measurement.facts)}};
    for (const double seconds : measurement.seconds) result["times"]["runtimes"].push_back(1e3 * seconds);
    if (ok)
      result["measurements"].push_back(
          {{"name", "time"}, {"value", 1e3 * typical(measurement.seconds)}, {"unit", "ms"}});
    out << std::exchange(separator, ",\n") << dump(result);
  }
  out << "\n]}\n";
}

}  // namespace teamtune
