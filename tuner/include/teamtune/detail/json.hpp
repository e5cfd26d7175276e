#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <teamtune/detail/json_fwd.hpp>
#include <teamtune/errors.hpp>
#include <teamtune/records.hpp>
#include <teamtune/settings.hpp>

namespace teamtune {

Json encode(const Value& value);
Json encode(const Settings& settings);
Json encode(const Machine& machine);

Value decode_value(const Json& json);
Settings decode_settings(const Json& json);
Machine decode_machine(const Json& json);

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

/// Bytes that are not UTF-8, as a crashing program may print, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace teamtune
