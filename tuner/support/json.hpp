#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>
#include <teamtune/settings.hpp>

#include "support/json_fwd.hpp"

namespace teamtune {

Json encode(const Value& value);
Json encode(const Settings& settings);
Json encode(const Machine& machine);

Value decode_value(const Json& json);
Settings decode_settings(const Json& json);
Machine decode_machine(const Json& json);

void require_not_utf16(std::string_view text);

/// Calls `visit` with each position outside the strings and brackets of the object or array at `start`, and returns
/// where it ends, or npos. Throws InputError past 64 levels, since copying or printing a document recurses.
template <class Visit>
std::size_t scan_json(std::string_view text, std::size_t start, const Visit& visit) {
  constexpr int max_depth = 64;
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = start; i < text.size(); ++i) {
    const char letter = text[i];
    if (quoted) {
      i += letter == '\\' ? 1 : 0;
      quoted = letter != '"';
    } else if (letter == '"') {
      quoted = true;
    } else if (letter == ']' || letter == '}') {
      if (--depth == 0) return i + 1;
    } else if (letter == '[' || letter == '{') {
      if (++depth > max_depth) throw InputError("JSON nested deeper than the limit of 64 levels");
    } else if (letter > ' ') {
      visit(i);
    }
  }
  return std::string_view::npos;
}

/// Appends the object at `start` to `strict`, with null for the NaN and Infinity that Google Benchmark and Python
/// write. Returns where it ends, or npos when it does not.
std::size_t copy_as_strict_json(std::string_view text, std::size_t start, std::string& strict);

/// Throws InputError with the cause for text that is not JSON or is nested more than 64 deep.
Json parse_json(std::string_view text);

/// An exception's message without the library's error number.
std::string json_error_text(const std::exception& error);

/// Runs `decode`, and turns what it throws for bad input into an InputError that starts with `place`.
template <class Decode>
auto in_file(const std::string& place, const Decode& decode) {
  try {
    return decode();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  } catch (const Json::exception& error) {
    throw InputError(place + ": " + json_error_text(error));
  }
}

/// A field's value, or `absent`. Throws InputError with its name when it has another type.
template <class Object, class Type>
auto field_or(const Object& object, const char* name, const Type& absent) {
  try {
    return object.value(name, absent);
  } catch (const Json::exception& error) {
    throw InputError((object.is_object() ? name + std::string(": ") + json_error_text(error)
                                         : std::string("it must be an object, but is ") + object.type_name()));
  }
}

/// Bytes that are not UTF-8, as a crashing program may print, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace teamtune
