#include "support/json.hpp"

#include <algorithm>
#include <array>
#include <teamtune/errors.hpp>

namespace teamtune {
namespace {

// The length of the word for a number that JSON lacks, or zero.
std::size_t non_finite_length(std::string_view text) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "nan", "Infinity", "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const auto* word = std::ranges::find_if(words, [&](auto one) { return text.substr(sign).starts_with(one); });
  return word == words.end() ? 0 : sign + word->size();
}

}  // namespace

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

void require_not_utf16(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError("the text is UTF-16; save it as UTF-8");
}

std::size_t copy_as_strict_json(std::string_view text, std::size_t start, std::string& strict) {
  strict.reserve(strict.size() + text.size() - start);
  std::size_t copied = start;
  const std::size_t end = scan_json(text, start, [&](std::size_t at) {
    const std::size_t length = at < copied ? 0 : non_finite_length(text.substr(at));
    if (length == 0) return;
    strict.append(text, copied, at - copied).append("null");
    copied = at + length;
  });
  strict.append(text, copied, end - copied);
  return end;
}

Json parse_json(std::string_view text) {
  require_not_utf16(text);
  scan_json(text, 0, [](std::size_t) {});
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw InputError("not valid JSON: " + json_error_text(error));
  }
}

std::string json_error_text(const std::exception& error) {
  std::string_view text = error.what();
  if (text.starts_with("[json.")) text.remove_prefix(text.find(' ') + 1);
  return std::string(text.substr(0, text.find("; last read")));
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace teamtune
