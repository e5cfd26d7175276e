#include "support/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <teamtune/errors.hpp>

namespace teamtune {

Json encode(const Value& value) {
  if (value.is_integer()) return static_cast<std::int64_t>(value.number());
  return value.is_number() ? Json(value.number()) : Json(value.text());
}

Json encode(const Settings& settings) {
  Json json = Json::object();
  for (const auto& [name, value] : settings) json[name] = encode(value);
  return json;
}

Json encode(const Machine& machine) {
  Json json{{"id", machine.id}};
  json.update(encode(machine.facts));
  json["warnings"] = machine.warnings;
  return json;
}

Json encode(const ProblemId& id) {
  return {{"machine", id.machine}, {"workload", id.workload}, {"problem", encode(id.problem)}};
}

Value decode_value(const Json& json) {
  if (json.is_number()) return json.get<double>();
  return json.get<std::string>();
}

Settings decode_settings(const Json& json) {
  if (!json.is_object()) throw InputError(std::string("expected an object of axis values, found ") + json.type_name());
  Settings settings;
  settings.reserve(json.size());
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) settings.set(name, decode_value(value));
  return settings;
}

Machine decode_machine(const Json& json) {
  Json facts = json;
  facts.erase("id");
  facts.erase("warnings");
  return {.id = json.at("id"),
          .facts = decode_settings(facts),
          .warnings = json.value("warnings", std::vector<std::string>())};
}

ProblemId decode_id(const Json& json, const char* problem) {
  return {.machine = json.at("machine"), .workload = json.at("workload"), .problem = decode_settings(json.at(problem))};
}

std::string json_error_text(const std::exception& error) {
  std::string_view text = error.what();
  if (text.starts_with("[json.")) text.remove_prefix(text.find(' ') + 1);
  return std::string(text.substr(0, text.find("; last read")));
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

std::string dump_on_one_line(const Json& json) {
  if (json.is_number_float() && std::isfinite(json.get<double>())) return Value(json.get<double>()).text();
  if (!json.is_structured()) return dump(json);
  std::string text;
  for (auto item = json.begin(); item != json.end(); ++item) {
    text += fmt::format("{}{}{}", text.empty() ? "" : ", ", json.is_object() ? dump(item.key()) + ": " : "",
                        dump_on_one_line(*item));
  }
  return json.is_object() ? '{' + text + '}' : '[' + text + ']';
}

std::string dump_strictly(const Json& json, const std::string& subject) {
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    throw InputError(subject + " is not UTF-8 text");
  }
}

}  // namespace teamtune
