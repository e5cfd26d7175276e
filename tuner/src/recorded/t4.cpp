#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <teamtune/detail/json.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/recording.hpp>
#include <teamtune/statistics.hpp>
#include <teamtune/text.hpp>
#include <unordered_set>

#include "journal/roles.hpp"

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

// The samples, scaled to agree with the stated time where there is one, since that is what others rank by.
std::vector<double> decode_times(const Json& result, double unit) {
  std::vector<double> seconds;
  for (const Json& time : result.value(Json::json_pointer("/times/runtimes"), Json::array())) {
    if (time.is_string() && parse_number(time.get<std::string>()))
      throw InputError("a time is in quotes; it must be a JSON number");
    if (time.is_number() && time > 0) seconds.push_back(time.get<double>() * unit);
  }
  for (const Json& measurement : result.value("measurements", Json::array())) {
    if (measurement.value("name", "") != "time" || !measurement.at("value").is_number() || measurement.at("value") <= 0)
      continue;
    const std::string own_unit = measurement.value("unit", "");
    const double stated = measurement.at("value").get<double>() * (own_unit.empty() ? unit : unit_seconds(own_unit));
    if (seconds.empty()) return {stated};
    const double factor = stated / typical(seconds);
    for (double& time : seconds) time *= factor;
  }
  return seconds;
}

Measurement decode_result(const Json& result, double unit) {
  Measurement measurement{.config = decode_configuration(result.at("configuration")),
                          .reason = result.value("invalidity", "correct")};
  if (result.contains("teamtune_facts")) measurement.facts = decode_settings(result.at("teamtune_facts"));
  const Json correctness = result.value("correctness", Json(1));
  if (measurement.reason == "constraints") {
    measurement.status = Status::skipped;
  } else if (measurement.reason == "correct" && correctness != 0 && correctness != false) {
    measurement.seconds = decode_times(result, unit);
  }
  if (measurement.status == Status::ok && measurement.seconds.empty()) measurement.status = Status::crashed;
  return measurement;
}

const char* invalidity(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::skipped:
      return "constraints";
    case Status::wrong:
      return "correctness";
    case Status::timeout:
      return "timeout";
    default:
      return "runtime";
  }
}

}  // namespace

Recording decode_t4(const Json& document) {
  if (!document.is_object() || !document.contains("results") || !document.at("results").is_array()) {
    throw InputError("this is neither a teamtune journal nor a T4 file with a list of results");
  }
  const Json metadata = document.value("metadata", Json::object());
  const double unit = unit_seconds(metadata.value("timeunit", "ms"));
  Recording recording{.default_config = decode_settings(metadata.value("teamtune_default", Json::object())),
                      .measurements = {}};
  if (metadata.contains("teamtune_roles")) recording.roles = decode_roles(metadata.at("teamtune_roles"));
  std::unordered_set<std::string> seen;
  for (std::size_t number = 1; const Json& result : document.at("results")) {
    Measurement measurement = in_file(fmt::format("result {}", number++), [&] { return decode_result(result, unit); });
    if (seen.insert(measurement.config.key()).second) recording.measurements.push_back(std::move(measurement));
  }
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
                {"invalidity", invalidity(measurement.status)},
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
