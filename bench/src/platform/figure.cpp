#include "platform/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <teamtune/text.hpp>

#include "platform/reading.hpp"

namespace teamtune {
namespace {

constexpr std::string_view figure_digits = "0123456789";
// Spaces and colour codes between a number and its unit, and a bracket around the unit.
const std::string unit_gap = R"((?:\s|\xC2\xA0|\xE2\x80\xAF|\x1B\[[0-9;]*m)*[(\[]?)";

// Takes a match off the start of `text`.
bool take_start(std::string_view& text, const std::regex& regex, std::cmatch& found) {
  if (!std::regex_search(text.data(), text.data() + text.size(), found, regex, std::regex_constants::match_continuous))
    return false;
  text.remove_prefix(found.length());
  return true;
}

bool is_all(std::string_view text, const std::regex& regex) {
  return std::regex_match(text.begin(), text.end(), regex);
}

// Zero for a word that is no unit of time.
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
  const auto* found = std::ranges::find_if(units, [&](const auto& unit) { return is_all(word, unit.first); });
  return found == units.end() || word == "M" ? 0 : found->second;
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

const std::regex& clock_form() {
  static const std::regex form(R"((?:(\d+):)?(\d+):([0-5]\d)(?!\d)(?:[.,](\d+))?)");
  return form;
}

// Takes a number off `text`. Sets `fault` where its comma could mean two things.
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

// How many things a second the unit that starts `text` stands for, as 1e9 for GB/s. Zero when it is no rate's.
double take_rate_unit(std::string_view& text, bool is_asked_for) {
  // Only a change of prefix between two runs matters for a ratio, so a word that is missing here does no harm to one.
  static const std::string prefix =
      R"((?:(?!key|kernel|Key|Kernel|Mess|Mol|Move|Mat[re]|Grid|Ta[sb]|Ti[ml]|To[kt]|Tr[ai]|Test)([kKMGT])(i(?=[Bb]))? ?)?)";
  static const std::regex per_time(unit_gap + prefix + R"(([^\s/\d][^\s/]*)?(?: ?/ ?| per )([A-Za-z]+)\b(?!\s*=))");
  static const std::regex named(unit_gap + prefix + R"((?:Hz|[fF][lL][oO][pP][sS]?|I?OPS|ops|fps|[bB]ps|F?L?UPS)\b)");
  static const std::regex bare(unit_gap + R"(([kKMGT])(i)?\b)");
  std::string_view rest = text;
  std::cmatch found;
  double seconds = 1;
  if (take_start(rest, per_time, found)) {
    seconds = seconds_in_unit(found.str(4));
    // As in ms/step or hours/ns, while ns/day is a rate.
    if (seconds == 0 || seconds_in_unit(found.str(3)) >= seconds) return 0;
  } else if (!take_start(rest, named, found) && !(is_asked_for && take_start(rest, bare, found))) {
    return 0;
  }
  if (!is_asked_for && is_label_of_next(rest)) return 0;
  text = rest;
  const std::string multiple = (found.str(1) == "K" ? "k" : found.str(1)) + found.str(2);
  return *parse_number('1' + (multiple == "ki" ? "Ki" : multiple)) / seconds;
}

// With any smaller parts that follow, as in 1m23.5s. Zero when no unit follows the number.
double take_duration(double number, std::string_view& text, const char*& fault) {
  std::string_view rest = text;
  double unit = take_time_unit(rest);
  double seconds = number * unit;
  bool has_parts = false;
  while (unit >= 60) {
    std::string_view next = rest.substr(std::min(rest.size(), rest.find_first_not_of(" ,:")));
    const char* its_fault = "";
    const double part = next.find_first_of(figure_digits) == 0 ? take_number(next, its_fault) : -1;
    const double smaller = part >= 0 ? take_time_unit(next) : 0;
    if (smaller == 0 || smaller >= unit) break;
    if (*its_fault != '\0') fault = its_fault;
    seconds += part * (unit = smaller);
    rest = next;
    has_parts = true;
  }
  if (unit == 0 || (unit >= 60 && !has_parts && is_label_of_next(rest))) return 0;
  text = rest;
  return seconds;
}

// As in "Time (ms): ". Zero without one.
double unit_in_label(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(" \t:=") + 1);
  const std::size_t open = before.find_last_of("([");
  if (open == std::string_view::npos || !(before.ends_with(')') || before.ends_with(']'))) return 0;
  const std::string word(before.substr(open + 1, before.size() - open - 2));
  return word == "min" ? 0 : seconds_in_unit(word);
}

// Moves `start` back to that of the figure which the capture lies in. Where a pattern spells out what lies beside its
// capture, that is no part of the number.
const char* widen(std::string_view line, std::string_view match, std::size_t& start, std::size_t end) {
  static const std::regex plain(R"(\d*\.?\d+)");
  static const std::regex with_comma(R"(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}(\.\d{3})+,\d+)");
  static const std::regex larger_parts(R"((\d+ ?(h|hrs?|hours?|m|mins?|minutes?) ?)+$)");
  constexpr std::string_view letters = "0123456789.,:";
  const bool is_open_before = match.data() == line.data() + start;
  const bool spells_comma = match.data() + match.size() > line.data() + end && line[end] == ',';
  const std::size_t own_end = std::min(line.find_first_not_of(letters, start), line.size());
  if (own_end == start) return "";
  std::size_t from = is_open_before ? line.find_last_not_of(letters, start) + 1 : start;
  from = std::min(start, line.find_first_of(figure_digits, from));
  const std::size_t to = line.find_last_of(figure_digits, (spells_comma ? std::min(end, own_end) : own_end) - 1) + 1;
  const std::string_view whole = line.substr(from, to > from ? to - from : 0);
  if ((from < start || to > end) && is_all(whole, with_comma)) {
    return "which is a part of a number with a comma; if that is a decimal comma, capture all of the number, and if it "
           "parts two numbers, put it in the pattern";
  }
  if (is_all(whole, clock_form()) || is_all(whole, plain)) start = from;
  constexpr std::size_t longest_parts = 40;
  std::cmatch found;
  if (is_open_before &&
      std::regex_search(line.data() + start - std::min(start, longest_parts), line.data() + start, found, larger_parts))
    start -= found.length();
  return "";
}

}  // namespace

Figure read_figure(std::string_view line, std::string_view match, std::string_view captured, bool is_rate) {
  Figure figure{.is_rate = is_rate, .text = captured};
  captured = captured.substr(0, captured.find_last_not_of(" \t.,;:)]") + 1);
  captured.remove_prefix(std::min(captured.size(), captured.find_first_not_of(" \t([")));
  std::size_t start = captured.data() - line.data();
  const std::size_t end = start + captured.size();
  if (!captured.empty()) figure.fault = widen(line, match, start, end);
  if (*figure.fault != '\0') return figure;

  // What `widen` has let pass ends at a comma behind the capture.
  const bool ends_at_comma =
      line.substr(end).starts_with(',') && line.substr(start, end - start).find(':') == line.npos;
  std::string_view rest = line.substr(start, ends_at_comma ? end - start : line.npos);
  double seconds = 0;
  figure.has_unit = true;
  if (std::cmatch clock; !is_rate && take_start(rest, clock_form(), clock)) {
    const auto part = [&](int group) { return number_at_start(clock.str(group)).first; };
    seconds = (3600 * part(1)) + (60 * part(2)) + number_at_start(clock.str(3) + '.' + clock.str(4)).first;
  } else {
    const double number = take_number(rest, figure.fault);
    if (const double unit = take_rate_unit(rest, is_rate); unit > 0) {
      figure.is_rate = true;
      seconds = 1 / (number * unit);
    } else if (!is_rate || trim(rest).starts_with("s/it")) {
      // Progress bars go over from it/s to s/it.
      seconds = take_duration(number, rest, figure.fault);
      if (seconds == 0 && !is_rate) seconds = number * unit_in_label(line.substr(0, start));
    }
    figure.has_unit = seconds != 0;
    if (!figure.has_unit) seconds = is_rate ? 1 / number : number;
  }

  const std::size_t read = rest.data() - line.data();
  const bool has_more = read < end && (!figure.has_unit || line[read] != '/') && !is_rate;
  if (*figure.fault == '\0' && read < end && line[read] == ',')
    figure.fault = "which has a comma that is no decimal comma; run the program with LC_ALL=C";
  if (*figure.fault == '\0' && (has_more || !std::isnormal(seconds) || seconds < 0))
    figure.fault =
        is_rate ? "which is not a rate above 0" : "which is not a time above 0, such as 1.5, 90 ms or 1:23.5";
  if (*figure.fault != '\0') return figure;
  figure.seconds = seconds;
  figure.text = line.substr(start, std::max(read, end) - start);
  return figure;
}

}  // namespace teamtune
