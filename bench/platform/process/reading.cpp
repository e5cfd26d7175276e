#include "platform/process/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <regex>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "support/text.hpp"

namespace teamtune {
namespace {

// A pattern such as [0-9.]+ also takes the full stop that ends a sentence.
std::optional<double> printed_number(std::string_view captured) {
  std::string_view text = trim(captured);
  if (text.ends_with('.')) text.remove_suffix(1);
  const auto [number, length] = number_at_start(text);
  return length > 0 && length == text.size() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// As in "Mzones" and "Gzones", or "zones" and "kzones".
bool differ_in_prefix(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  return one != other && other.size() > 2 && one.size() <= other.size() + 1 && one.ends_with(other.substr(1));
}

bool is_whole(const std::string& text) { return text.find_first_of(".eEdDp") == std::string::npos; }

bool agrees(const std::string& text, const std::string& default_text, const std::vector<double>& tolerance) {
  const double value = *printed_number(text);
  const double expected = *printed_number(default_text);
  // A checksum may have more digits than a double.
  if (tolerance.empty() && is_whole(text) && is_whole(default_text))
    return std::abs(expected) < 0x1p53 ? value == expected : trim(text) == trim(default_text);
  const double share = tolerance.empty() ? 1e-10 : tolerance.front();
  return std::abs(value - expected) <= (share * std::abs(expected)) + (tolerance.empty() ? 0 : tolerance.back());
}

}  // namespace

Pattern compile_pattern(const char* option, const std::string& text) {
  if (text.empty()) return {};
  try {
    return [regex = std::regex(text)](std::string_view line) {
      std::vector<PatternMatch> matches;
      for (std::cregex_iterator match(line.data(), line.data() + line.size(), regex), end; match != end; ++match) {
        const auto text_of = [&](std::size_t group) {
          return line.substr(match->position(group), match->length(group));
        };
        std::vector<std::string_view> captured;
        for (std::size_t group = match->size() > 1 ? 1 : 0; group < match->size(); ++group) {
          if (match->length(group) > 0) captured.push_back(text_of(group));
        }
        if (!captured.empty()) matches.push_back({.whole = text_of(0), .captured = std::move(captured)});
      }
      return matches;
    };
  } catch (const std::regex_error& error) {
    throw InputError(printable(fmt::format("{} '{}' is not a regular expression: {}", option, text, error.what())));
  }
}

OwnFigure::OwnFigure(const FigureOptions& options)
    : FigureForm{.is_rate = !options.rate_from.empty(), .unit_seconds = seconds_in_unit(options.time_unit)},
      pattern(compile_pattern(option(), is_rate ? options.rate_from : options.time_from)) {
  if (!options.time_unit.empty() && unit_seconds == 0)
    throw InputError(
        printable(fmt::format("--time-unit: '{}' is none of ns, us, ms, s, min and h", options.time_unit)));
}

Reading::Reading(const Transcript& transcript, const OwnFigure& time, const Pattern& result) {
  std::string last;
  transcript.for_each_line([&](std::string_view line) {
    if (time && !time.pattern(line).empty()) last = line;
    if (!result || results.size() > most_results) return;
    for (const PatternMatch& match : result(line))
      results.insert(results.end(), match.captured.begin(), match.captured.end());
  });
  if (last.empty()) {
    time_fault = fmt::format("no line of its output matches {}", time.option());
    return;
  }
  const Figure figure = time.in(last, time.pattern(last).back());
  if (figure.seconds == 0) {
    time_fault = printable(fmt::format("{} captured '{}', {}", time.option(), figure.text, figure.fault));
    return;
  }
  if (figure.is_rate && !time.unknown_unit) time.unknown_unit = figure.unknown_unit;
  if (figure.is_rate && differ_in_prefix(figure.unknown_unit, *time.unknown_unit)) {
    time_fault =
        printable(fmt::format("{} captured a rate in {} and an earlier one in {}, which teamtune cannot convert",
                              time.option(), figure.unknown_unit, *time.unknown_unit));
    return;
  }
  seconds = figure.seconds;
  is_bare_number = !figure.has_unit;
  static std::once_flag said;
  if (figure.is_rate && !time.is_rate) {
    std::call_once(said, [&] {
      fmt::print(stderr,
                 "warning: --time-from captured '{}', which is a rate, so its time is 1 / rate; use --rate-from\n",
                 printable(figure.text));
    });
  }
}

std::string fault_in_results(const std::vector<std::string>& results) {
  if (results.empty()) return "no line of its output matches --result-from";
  if (results.size() > most_results)
    return fmt::format("--result-from captured more than the limit of {} numbers", most_results);
  const auto bad = std::ranges::find_if(results, [](const std::string& text) { return !printed_number(text); });
  return bad == results.end() ? ""
                              : printable(fmt::format("--result-from captured '{}', which is no finite number", *bad));
}

std::string difference(const std::vector<std::string>& results, const std::vector<std::string>& reference,
                       const std::vector<double>& tolerance) {
  if (std::string fault = fault_in_results(results); !fault.empty()) return fault;
  if (results.size() != reference.size())
    return fmt::format("it printed {} results, and the default {}", results.size(), reference.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!agrees(results[i], reference[i], tolerance))
      return fmt::format("result {} is {}, and the default's {}", i + 1, trim(results[i]), trim(reference[i]));
  }
  return {};
}

}  // namespace teamtune
