#include "platform/process/figure.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>

#include "platform/process/units.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

bool is_all(std::string_view text, const std::regex& regex) {
  return std::regex_match(text.begin(), text.end(), regex);
}

bool is_clock(std::string_view text) { return take_clock(text) && text.empty(); }

// As in "Time (ms): ". Zero without one.
double unit_in_label(std::string_view before) {
  before = before.substr(0, before.find_last_not_of(" \t:=") + 1);
  const std::size_t open = before.find_last_of("([");
  if (open == std::string_view::npos || !(before.ends_with(')') || before.ends_with(']'))) return 0;
  const std::string word(before.substr(open + 1, before.size() - open - 2));
  return word == "min" ? 0 : seconds_in_unit(word);
}

// Moves `start` back to that of the number which the capture lies in. Where a pattern spells out what lies beside its
// capture, that is no part of the number.
const char* widen(std::string_view line, std::string_view match, std::size_t& start, std::size_t end) {
  static const std::regex plain(R"(\d*\.?\d+)");
  static const std::regex with_comma(R"(\d+,\d+|\d{1,3}(,\d{3})+(\.\d+)?|\d{1,3}(\.\d{3})+,\d+)");
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view letters = "0123456789.,:";
  const bool is_open_before = match.data() == line.data() + start;
  const bool is_in_list = (match.data() + match.size() > line.data() + end && line[end] == ',') ||
                          (!is_open_before && line[start - 1] == ',');
  const std::size_t own_end = std::min(line.find_first_not_of(letters, start), line.size());
  if (own_end == start) return "";
  std::size_t from = is_open_before ? line.find_last_not_of(letters, start) + 1 : start;
  from = std::min(start, line.find_first_of(digits, from));
  const std::size_t to = line.find_last_of(digits, (is_in_list ? std::min(end, own_end) : own_end) - 1) + 1;
  const std::string_view whole = line.substr(from, to > from ? to - from : 0);
  if ((from < start || to > end) && is_all(whole, with_comma)) {
    return "which is a part of a number with a comma; if that is a decimal comma, capture all of the number, and if it "
           "parts two numbers, put it in the pattern";
  }
  if (is_clock(whole) || is_all(whole, plain)) start = from;
  return "";
}

// Reads the figure that starts `text` into all but `figure.text`. `before` is the line up to it.
void take_figure(std::string_view& text, std::string_view before, const FigureForm& form, Figure& figure) {
  std::optional<double> seconds = take_clock(text);
  figure.has_unit = true;
  figure.is_rate = false;
  if (!seconds) {
    const double number = take_number(text, figure.fault);
    if (const auto unit = form.unit_seconds == 0 ? take_rate_unit(text, form.is_rate) : std::nullopt) {
      figure.is_rate = true;
      figure.has_unit = form.is_rate;
      figure.seconds = 1 / (number * *unit);
      return;
    }
    seconds = take_duration(number, text, figure.fault);
    if (!seconds) {
      const double unit = form.unit_seconds > 0 ? form.unit_seconds : unit_in_label(before);
      figure.is_rate = form.is_rate;
      figure.has_unit = unit > 0 && !form.is_rate;
      figure.seconds = form.is_rate ? 1 / number : number * (unit > 0 ? unit : 1);
      return;
    }
  }
  figure.seconds = *seconds;
  // Nothing says whether more ns/day is better.
  figure.has_unit = form.unit_seconds > 0 || (!text.starts_with("/day") && !text.starts_with(" per day"));
  // Progress bars go over from it/s to s/it.
  if (form.is_rate && !text.starts_with("/it")) figure.fault = "which is a time; give --time-from";
}

std::string first_word(std::string_view text) {
  text = trim(text);
  return {text.begin(), std::ranges::find_if(text, [](unsigned char letter) { return std::isalpha(letter) == 0; })};
}

}  // namespace

Figure read_figure(std::string_view line, std::string_view match, std::string_view captured, const FigureForm& form) {
  const std::string_view as_given = captured;
  const auto refused = [&](const char* fault) { return Figure{.text = as_given, .fault = fault}; };
  captured = captured.substr(0, captured.find_last_not_of(" \t.,;:)]") + 1);
  captured.remove_prefix(std::min(captured.size(), captured.find_first_not_of(" \t([")));
  std::size_t start = captured.data() - line.data();
  const std::size_t end = start + captured.size();
  const bool is_open_before = match.data() == captured.data();
  if (const char* fault = captured.empty() ? "" : widen(line, match, start, end); *fault != '\0') return refused(fault);

  // What `widen` has let pass ends at a comma behind the capture.
  const bool ends_at_comma =
      line.substr(end).starts_with(',') && line.substr(start, end - start).find(':') == line.npos;
  const std::string_view readable = line.substr(0, ends_at_comma ? end : line.npos);
  Figure figure;
  std::size_t read = 0;
  // Larger parts count only if they make one duration with the capture.
  for (const std::size_t from : {start - (is_open_before ? larger_parts_length(line.substr(0, start)) : 0), start}) {
    std::string_view rest = readable.substr(from);
    take_figure(rest, line.substr(0, from), form, figure = {});
    read = readable.size() - rest.size();
    figure.text = line.substr(from, std::max(read, end) - from);
    if (read > start) break;
  }

  if (*figure.fault != '\0') return refused(figure.fault);
  const std::string_view unread = line.substr(read, end > read ? end - read : 0);
  if (unread.starts_with(','))
    return refused("which has a comma that is no decimal comma; run the program with LC_ALL=C");
  const bool is_unit = unread.empty() || unread.starts_with('/') || (figure.is_rate && !first_word(unread).empty());
  if (!is_unit || !std::isnormal(figure.seconds) || figure.seconds < 0)
    return refused(form.is_rate ? "which is not a rate above 0"
                                : "which is not a time above 0, such as 1.5, 90 ms or 1:23.5");
  if (figure.is_rate && !figure.has_unit) figure.unknown_unit = first_word(line.substr(read));
  return figure;
}

}  // namespace teamtune
