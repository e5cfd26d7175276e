#include "platform/process/units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <regex>

namespace teamtune {
namespace {

// Spaces and colour codes between a number and its unit, and a bracket around the unit.
const std::string unit_gap = R"((?:\s|\xC2\xA0|\xE2\x80\xAF|\x1B\[[0-9;]*m)*[(\[]?)";

// Takes a match off the start of `text`.
bool take_start(std::string_view& text, const std::regex& regex, std::cmatch& found) {
  if (!std::regex_search(text.data(), text.data() + text.size(), found, regex, std::regex_constants::match_continuous))
    return false;
  text.remove_prefix(found.length());
  return true;
}

// The size of the unit of time that starts `text`, or zero.
double take_time_unit(std::string_view& text) {
  static const std::regex word(unit_gap + R"(((?:\xC2\xB5|\xCE\xBC)?[A-Za-z]+)(?![A-Za-z_]|\s*=))");
  std::string_view rest = text;
  std::cmatch found;
  const double unit = take_start(rest, word, found) ? seconds_in_unit(found.str(1)) : 0;
  if (unit > 0) text = rest;
  return unit;
}

// In "1.5 min 1.2 max 1.8", a word that could be a unit is the label of the next number.
bool is_label_of_next(std::string_view behind) {
  static const std::regex next(R"(\s*[:=]|\s+[-+.]?\d)");
  std::cmatch found;
  return take_start(behind, next, found);
}

double multiple_of(const std::string& prefix, bool is_binary) {
  if (prefix.size() > 1)
    return prefix == "thousand" ? 1e3 : (prefix == "million" ? 1e6 : (prefix == "billion" ? 1e9 : 1e12));
  const std::size_t power = prefix.empty() ? 0 : 1 + (std::string_view("kKmMgGtTpPeE").find(prefix) / 2);
  return std::pow(is_binary ? 1024 : 1000, power);
}

}  // namespace

std::pair<double, std::size_t> number_at_start(std::string_view text) {
  constexpr std::size_t longest = 400;
  std::string spelt(text.substr(0, std::min(longest, text.find_first_of(" \t,"))));
  const std::size_t mark = spelt.find_first_not_of("+-.0123456789");
  if (mark != std::string::npos && mark > 0 && (spelt[mark] == 'D' || spelt[mark] == 'd')) spelt[mark] = 'e';
  char* end = nullptr;
  const double value = std::strtod(spelt.c_str(), &end);
  auto length = static_cast<std::size_t>(end - spelt.c_str());
  // The full stop that ends a sentence; and a word such as "info".
  if (length > 0 && spelt[length - 1] == '.') --length;
  const bool is_part_of_word = length > 0 && length < text.size() &&
                               std::isalpha(static_cast<unsigned char>(text[length - 1])) != 0 &&
                               std::isalnum(static_cast<unsigned char>(text[length])) != 0;
  return {value, is_part_of_word ? 0 : length};
}

double seconds_in_unit(const std::string& word) {
  const auto spelt = [](const char* names) { return std::regex(names, std::regex::icase); };
  static const auto units = std::to_array<std::pair<std::regex, double>>({
      {spelt("ns|nsecs?|nanos|nanoseconds?"), 1e-9},
      {spelt(R"((u|\xC2\xB5|\xCE\xBC)(s|secs?)|micros|microseconds?)"), 1e-6},
      {spelt("ms|msecs?|millis|millisecs?|milliseconds?"), 1e-3},
      {spelt("s|secs?|seconds?"), 1},
      {spelt("m|mins?|minutes?"), 60},
      {spelt("h|hrs?|hours?"), 3600},
      {spelt("days?"), 86400},
  });
  const auto* found = std::ranges::find_if(units, [&](const auto& unit) { return std::regex_match(word, unit.first); });
  return found == units.end() || word == "M" ? 0 : found->second;
}

double take_number(std::string_view& text, const char*& fault) {
  static const std::regex grouped(R"([1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,}(?!\d)))");
  static const std::regex decimal_comma(R"(\d+,(\d+)(?:[eE][-+]?\d+)?)");
  std::cmatch found;
  std::string spelt;
  if (take_start(text, grouped, found)) {
    std::erase(spelt = found.str(), ',');
  } else if (take_start(text, decimal_comma, found)) {
    if (found.length(1) == 3)
      fault = "whose comma may be a decimal comma, or may group thousands; run the program with LC_ALL=C";
    std::ranges::replace(spelt = found.str(), ',', '.');
  } else {
    const auto [number, length] = number_at_start(text);
    text.remove_prefix(length);
    return length > 0 ? number : 0;
  }
  return number_at_start(spelt).first;
}

std::optional<double> take_clock(std::string_view& text) {
  static const std::regex form(R"((?:(?:(\d+)-)?(\d+):)?(\d+):([0-5]\d)(?!\d)(?:[.,](\d+))?)");
  std::cmatch clock;
  if (!take_start(text, form, clock)) return std::nullopt;
  const auto part = [&](int group) { return number_at_start(clock.str(group)).first; };
  return (86400 * part(1)) + (3600 * part(2)) + (60 * part(3)) +
         number_at_start(clock.str(4) + '.' + clock.str(5)).first;
}

std::optional<double> take_duration(double number, std::string_view& text, const char*& fault) {
  static const std::regex joint(R"([ ,:]*(?:and )?(?=\d))");
  std::string_view rest = text;
  double unit = take_time_unit(rest);
  if (unit == 0) return std::nullopt;
  double seconds = number * unit;
  bool has_parts = false;
  std::cmatch found;
  for (std::string_view next = rest; number == std::floor(number) && take_start(next, joint, found); rest = next) {
    const char* its_fault = "";
    number = take_number(next, its_fault);
    const double smaller = take_time_unit(next);
    // Anything else is another figure, as in "2 s, 15 ms/step".
    if (smaller == 0 || smaller >= unit || number * smaller >= unit || next.starts_with('/') ||
        next.starts_with(" per"))
      break;
    if (*its_fault != '\0') fault = its_fault;
    unit = smaller;
    seconds += number * unit;
    has_parts = true;
  }
  if (unit >= 60 && !has_parts && is_label_of_next(rest)) return std::nullopt;
  text = rest;
  return seconds;
}

std::optional<double> take_rate_unit(std::string_view& text, bool is_asked_for) {
  // Only a change of prefix between two runs matters for a ratio, so a plain word that is missing here does no harm to
  // one.
  static const std::string prefix =
      R"((?:(?!key|kernel|Key|Kernel|Mess|Mol|Move|Mat[re]|Grid|Ta[sb]|Ti[ml]|To[kt]|Tr[ai]|Test|TEPS))"
      R"((thousand|[mb]illion|trillion|[kKMGT]|[PE](?=i?B|F|flop)|[mgtp](?=flop|l?ups))(i(?=[Bb]))? ?)?)";
  static const std::regex per_time(unit_gap + prefix + R"(([^\s/\d][^\s/]*)?(?: ?/ ?| per )([A-Za-z]+)\b(?!\s*=))");
  static const std::regex named(unit_gap + prefix +
                                R"((?:Hz|[fF][lL][oO][pP][sS]?|I?OPS|ops|fps|[bB]ps|F?[LC]?UPS|l?ups|TEPS)\b)");
  static const std::regex bare(unit_gap + R"((thousand|[mb]illion|trillion|[kKMGT])(i)?\b)");
  // A cost may be per simulated day, and a unit may be the label of another number.
  static const std::regex time_in_name("hour|sec|min|day");
  static const std::regex another_figure(R"([^,;|]*[\d:=])");
  std::string_view rest = text;
  std::cmatch found;
  double seconds = 1;
  if (take_start(rest, per_time, found)) {
    seconds = seconds_in_unit(found.str(4));
    const double above = found.str(3) == "m" ? 0 : seconds_in_unit(found.str(3));
    // As in ms/step or hours/ns, while ns/day is a rate.
    if (seconds == 0 || above >= seconds) return std::nullopt;
    if (!is_asked_for && (above > 0 || std::regex_search(found.str(3), time_in_name))) return std::nullopt;
  } else if (!take_start(rest, named, found) && (!is_asked_for || !take_start(rest, bare, found))) {
    return std::nullopt;
  }
  const double unit = multiple_of(found.str(1), found.length(2) > 0) / seconds;
  if (std::string_view behind = rest; !is_asked_for && take_start(behind, another_figure, found)) return std::nullopt;
  text = rest;
  return unit;
}

std::size_t larger_parts_length(std::string_view before) {
  static const std::regex parts(R"((\d+ ?(days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?),? ?(and )?)+$|\d+-$)");
  constexpr std::size_t longest = 80;
  std::cmatch found;
  before.remove_prefix(before.size() - std::min(before.size(), longest));
  return std::regex_search(before.data(), before.data() + before.size(), found, parts) ? found.length() : 0;
}

}  // namespace teamtune
