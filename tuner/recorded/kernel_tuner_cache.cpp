#include <fmt/format.h>

#include <algorithm>

#include "recorded/t4.hpp"
#include "support/json.hpp"

namespace teamtune {
namespace {

// The format lets a cache that is still being written end after any entry, with a comma and no closing braces.
std::string closed_cache(std::string_view text) {
  require_not_utf16(text);
  std::string strict;
  if (copy_as_strict_json(text, 0, strict) != std::string_view::npos) return strict;
  strict.erase(strict.find_last_not_of(" \t\r\n,") + 1);
  return strict + "}}";
}

// A failed config has the name of its error as a value. Early versions gave it a time of 1e20 instead.
const char* invalidity_of(const Json& entry) {
  for (const Json& value : entry) {
    if (value == "InvalidConfig") return "constraints";
    if (value == "CompilationFailedConfig") return "compile";
    if (value == "RuntimeFailedConfig" || value == "ErrorConfig") return "runtime";
  }
  const auto time = entry.find("time");
  return time != entry.end() && time->is_number() && *time >= 1e20 ? "runtime" : "correct";
}

Json as_result(const Json& entry, const std::vector<std::string>& parameters, const Json& objectives) {
  Json result{{"configuration", Json::object()},
              {"times", {{"runtimes", field_or(entry, "times", std::vector<Json>())}}},
              {"invalidity", invalidity_of(entry)},
              {"measurements", Json::array()},
              {"objectives", objectives}};
  for (const std::string& name : parameters) {
    if (!entry.contains(name)) throw InputError(fmt::format("it has no value for {}", name));
    result["configuration"][name] = entry.at(name);
  }
  for (const auto& [name, value] : entry.items()) {
    if (!value.is_array() && std::ranges::count(parameters, name) == 0)
      result["measurements"].push_back({{"name", name}, {"value", value}});
  }
  return result;
}

}  // namespace

bool is_kernel_tuner_cache(std::string_view text) {
  return text.find("\"tune_params_keys\"") != std::string_view::npos &&
         text.find("\"cache\"") != std::string_view::npos;
}

Json cache_as_t4(std::string_view text) {
  // The entries are taken out as they come, since an object that keeps its order is slow with many keys.
  std::vector<Json> entries;
  bool in_cache = false;
  const auto take_entry = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth == 1 && event == Json::parse_event_t::key) in_cache = parsed == "cache";
    if (!in_cache || depth != 2 || event != Json::parse_event_t::object_end) return true;
    entries.push_back(std::move(parsed));
    return false;
  };
  Json head;
  try {
    head = Json::parse(closed_cache(text), take_entry);
  } catch (const Json::parse_error& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }
  if (!field_or(head, "cache", Json()).empty()) throw InputError("cache must hold an object for each config");

  const auto parameters = field_or(head, "tune_params_keys", std::vector<std::string>());
  const Json objective = field_or(head, "objective", Json("time"));
  const Json objectives = objective.is_array() ? objective : Json::array({objective});
  Json results = Json::array();
  for (const Json& entry : entries)
    results.push_back(in_file(fmt::format("result {}", results.size() + 1),
                              [&] { return as_result(entry, parameters, objectives); }));
  Json document = Json::object();
  document["results"] = std::move(results);
  return document;
}

}  // namespace teamtune
