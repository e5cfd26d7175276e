#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace teamtune {

/// Without leading and trailing white space.
std::string_view trim(std::string_view text);

/// A finite number with an optional suffix: k, M, G, T (powers of 1000) or Ki, Mi, Gi, Ti (powers of 1024).
std::optional<double> parse_number(std::string_view text);

/// Seconds from "250ms", "10s", "5m", "1h" or a bare number of seconds. Throws InputError, naming `option`.
double parse_duration(std::string_view option, std::string_view text);

/// A fraction from "5%" or "0.05". Throws InputError, naming `option`.
double parse_share(std::string_view option, std::string_view text);

/// Three significant digits and a unit, as in "162 us".
std::string format_seconds(double seconds);
/// As in "512 MiB".
std::string format_bytes(double bytes);
/// In thousand millions, as in "2.45" or "3067".
std::string format_giga(double per_second);

/// "did you mean 'x'?" when one of `known` is close to `name`, or else the list of them.
std::string suggest(std::string_view name, const std::vector<std::string>& known);
/// The same among things that have a name.
template <class Things, class NameOf>
std::string suggest(std::string_view name, const Things& things, const NameOf& name_of) {
  std::vector<std::string> known;
  for (const auto& thing : things) known.emplace_back(std::invoke(name_of, thing));  // NOLINT(performance-*)
  return suggest(name, known);
}

/// With a % and two capital hex digits for each byte that is no ASCII letter or digit, nor one of `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept);
std::string percent_decoded(std::string_view text);

/// A short name for `content`, the same in every run of one build.
std::string digest(std::string_view content);

}  // namespace teamtune
