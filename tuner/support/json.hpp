#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>
#include <teamtune/settings.hpp>

#include "support/json_fwd.hpp"

/// As NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE, whose other type of JSON would have the whole library compiled a second time.
#define TEAMTUNE_JSON_FIELDS(Type, ...)                                        \
  inline void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  inline void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {  \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }

namespace teamtune {

Json encode(const Value& value);
Json encode(const Settings& settings);
Json encode(const Machine& machine);
Json encode(const ProblemId& id);

Value decode_value(const Json& json);
Settings decode_settings(const Json& json);
Machine decode_machine(const Json& json);
ProblemId decode_id(const Json& json, const char* problem = "problem");

inline void to_json(Json& json, const Settings& settings) { json = encode(settings); }
inline void from_json(const Json& json, Settings& settings) { settings = decode_settings(json); }

void require_not_utf16(std::string_view text);

/// Appends the object at `start` to `strict`, with null for the NaN and Infinity that Google Benchmark and Python
/// write. Returns where it ends, or npos when it does not.
std::size_t copy_as_strict_json(std::string_view text, std::size_t start, std::string& strict);

/// Throws InputError with the cause for text that is not JSON or is nested more than 64 deep.
Json parse_json(std::string_view text);
/// The same in place of `document`, which is returned. As far as that has the same keys, nothing is allocated.
const Json& parse_json_into(Json& document, std::string_view text);
bool is_json(std::string_view text);

/// An exception's message without the library's error number.
std::string json_error_text(const std::exception& error);

/// Runs `decode`, and turns what it throws for bad input into an InputError that starts with `place`, which is a text
/// or a function that gives one.
template <class Place, class Decode>
auto in_file(const Place& place, const Decode& decode) {
  const auto fault = [&](const std::string& cause) {
    if constexpr (std::is_invocable_v<Place>) {
      return InputError(place() + ": " + cause);
    } else {
      return InputError(std::string(place) + ": " + cause);
    }
  };
  try {
    return decode();
  } catch (const InputError& error) {
    throw fault(error.what());
  } catch (const Json::exception& error) {
    throw fault(json_error_text(error));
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
/// The same for people: with a space after each comma and colon, and each number in its shortest exact spelling.
std::string dump_on_one_line(const Json& json);
void append_on_one_line(std::string& text, const Json& json);
/// As `dump` spells a string.
void append_quoted(std::string& text, const std::string& content);
/// Throws InputError for bytes that are not UTF-8, which says that they are in `subject`.
std::string dump_strictly(const Json& json, const std::string& subject);

}  // namespace teamtune
