#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>
#include <teamtune/errors.hpp>
#include <utility>

namespace teamtune {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

std::optional<double> parse_with_unit(std::string_view text, std::span<const Unit> units) {
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  const auto unit = std::ranges::find(units, trim(text.substr(end - text.data())), &Unit::name);
  if (unit == units.end() || !std::isfinite(number * unit->factor)) return std::nullopt;
  return number * unit->factor;
}

// `units` run from the largest down.
std::string format_with_unit(double number, std::span<const Unit> units) {
  const auto fits = std::ranges::find_if(units, [&](const Unit& unit) { return number >= 0.9995 * unit.factor; });
  const Unit& unit = fits == units.end() ? units.back() : *fits;
  const double scaled = number / unit.factor;
  return scaled >= 99.95 ? fmt::format("{:.0f} {}", scaled, unit.name) : fmt::format("{:.3g} {}", scaled, unit.name);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same =
          std::tolower(static_cast<unsigned char>(letter)) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? text.substr(0, 0)
                                         : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::optional<double> parse_number(std::string_view text) {
  static constexpr auto units = std::to_array<Unit>({{"", 1},
                                                     {"k", 1e3},
                                                     {"K", 1e3},
                                                     {"M", 1e6},
                                                     {"G", 1e9},
                                                     {"T", 1e12},
                                                     {"Ki", 0x1p10},
                                                     {"Mi", 0x1p20},
                                                     {"Gi", 0x1p30},
                                                     {"Ti", 0x1p40},
                                                     {"KiB", 0x1p10},
                                                     {"MiB", 0x1p20},
                                                     {"GiB", 0x1p30}});
  return parse_with_unit(text, units);
}

double parse_duration(std::string_view option, std::string_view text) {
  static constexpr auto units =
      std::to_array<Unit>({{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}});
  constexpr double year = 365 * 86400.0;
  const auto seconds = parse_with_unit(text, units);
  if (!seconds || *seconds < 1e-3 || *seconds > year) {
    throw InputError(
        fmt::format("{}: '{}' is not a time between 1 ms and a year, such as 500ms, 10s or 5m", option, text));
  }
  return *seconds;
}

double parse_share(std::string_view option, std::string_view text) {
  static constexpr auto units = std::to_array<Unit>({{"", 1}, {"%", 0.01}});
  const auto share = parse_with_unit(text, units);
  // A bare 5 is more likely to mean 5% than 500%.
  if (!share || *share < 0 || (*share >= 1 && !trim(text).ends_with('%')))
    throw InputError(fmt::format("{}: '{}' is not a share such as 5% or 0.05", option, text));
  return *share;
}

std::string format_seconds(double seconds) {
  static constexpr auto units =
      std::to_array<Unit>({{"h", 3600}, {"min", 60}, {"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}});
  return format_with_unit(seconds, units);
}

std::string format_bytes(double bytes) {
  static constexpr auto units = std::to_array<Unit>(
      {{"EiB", 0x1p60}, {"PiB", 0x1p50}, {"TiB", 0x1p40}, {"GiB", 0x1p30}, {"MiB", 0x1p20}, {"KiB", 0x1p10}, {"B", 1}});
  return format_with_unit(bytes, units);
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  std::vector<std::size_t> distances(known.size());
  std::ranges::transform(known, distances.begin(),
                         [&](const std::string& other) { return edit_distance(name, other); });
  if (const auto least = std::ranges::min_element(distances); least != distances.end()) {
    const std::string& nearest = known[least - distances.begin()];
    if (*least <= std::max<std::size_t>(2, nearest.size() / 2)) return fmt::format("did you mean '{}'?", nearest);
  }
  constexpr std::size_t most_named = 50;
  const auto named = std::span(known).first(std::min(known.size(), most_named));
  return fmt::format("choose from {}{}", fmt::join(named, ", "),
                     known.size() > most_named ? fmt::format(" and {} more", known.size() - most_named) : "");
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const unsigned char letter : text) {
    const bool is_plain = (letter < 128 && std::isalnum(letter) != 0) || kept.find(letter) != std::string_view::npos;
    encoded += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto letter = static_cast<unsigned char>(text[i]);
    if (letter == '%' && i + 2 < text.size())
      i += std::from_chars(&text[i + 1], &text[i + 2] + 1, letter, 16).ptr - &text[i + 1];
    decoded += static_cast<char>(letter);
  }
  return decoded;
}

std::string digest(std::string_view content) {
  return fmt::format("{:012x}", std::hash<std::string_view>{}(content) & 0xffff'ffff'ffffU);
}

std::string format_giga(double per_second) {
  if (per_second < 1e8) return fmt::format("{:.2g}", per_second / 1e9);
  return fmt::format("{:.{}f}", per_second / 1e9, std::max(0, 2 - static_cast<int>(std::log10(per_second / 1e9))));
}

}  // namespace teamtune
