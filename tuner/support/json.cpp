#include "support/json.hpp"

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>

namespace teamtune {

Json encode(const Value& value) {
  if (value.is_integer()) return static_cast<std::int64_t>(value.number());
  return value.is_number() ? Json(value.number()) : Json(value.text());
}

Json encode(const Settings& settings) {
  Json json = Json::object();
  auto& members = json.get_ref<Json::object_t&>();
  // An object that outgrows its room copies every member.
  members.reserve(settings.size());
  for (const auto& [name, value] : settings) members.emplace_back(name, encode(value));
  return json;
}

Json encode(const Machine& machine) {
  Json json{{"id", machine.id}};
  json.update(encode(machine.facts));
  json["warnings"] = machine.warnings;
  return json;
}

Json encode(const ProblemId& id) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(3);
  json["machine"] = id.machine;
  json["workload"] = id.workload;
  json["problem"] = encode(id.problem);
  return json;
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

void append_quoted(std::string& text, const std::string& content) {
  const auto is_plain = [](unsigned char byte) { return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\'; };
  if (std::ranges::all_of(content, is_plain)) {
    text.append(1, '"').append(content).append(1, '"');
  } else {
    text += dump(content);
  }
}

void append_on_one_line(std::string& text, const Json& json) {
  if (json.is_string()) return append_quoted(text, json.get_ref<const std::string&>());
  if (json.is_structured()) {
    text += json.is_object() ? '{' : '[';
    for (auto item = json.begin(); item != json.end(); ++item) {
      if (item != json.begin()) text += ", ";
      if (json.is_object()) append_quoted(text, item.key());
      if (json.is_object()) text += ": ";
      append_on_one_line(text, *item);
    }
    text += json.is_object() ? '}' : ']';
  } else if (json.is_number_float() && std::isfinite(json.get<double>())) {
    text += Value(json.get<double>()).text();
  } else if (json.is_number_integer()) {
    text += json.is_number_unsigned() ? std::to_string(json.get<std::uint64_t>())
                                      : std::to_string(json.get<std::int64_t>());
  } else {
    text += dump(json);
  }
}

std::string dump_on_one_line(const Json& json) {
  std::string text;
  append_on_one_line(text, json);
  return text;
}

std::string dump_strictly(const Json& json, const std::string& subject) {
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    throw InputError(subject + " is not UTF-8 text");
  }
}

}  // namespace teamtune
