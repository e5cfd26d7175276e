#include "platform/process/reading.hpp"

#include <fmt/format.h>

#include <mutex>
#include <regex>
#include <teamtune/errors.hpp>

#include "platform/process/units.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

// As in "Mzones" and "Gzones", or "zones" and "kzones".
bool differ_in_prefix(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) std::swap(one, other);
  return one != other && other.size() > 2 && one.size() <= other.size() + 1 && one.ends_with(other.substr(1));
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

RunTimes OwnFigure::times_of(const Transcript& transcript, double wall_seconds) const {
  if (!pattern) return {.seconds = wall_seconds, .wall_seconds = wall_seconds};
  std::string last;
  transcript.for_each_line([&](std::string_view line) {
    if (!pattern(line).empty()) last = line;
  });
  if (last.empty()) throw InputError(fmt::format("no line of its output matches {}", option()));
  const Figure figure = in(last, pattern(last).back());
  if (figure.seconds == 0)
    throw InputError(printable(fmt::format("{} captured '{}', {}", option(), figure.text, figure.fault)));
  if (figure.is_rate && !unknown_unit) unknown_unit = figure.unknown_unit;
  if (figure.is_rate && differ_in_prefix(figure.unknown_unit, *unknown_unit))
    throw InputError(
        printable(fmt::format("{} captured a rate in {} and an earlier one in {}, which teamtune cannot convert",
                              option(), figure.unknown_unit, *unknown_unit)));
  static std::once_flag said;
  if (figure.is_rate && !is_rate) {
    std::call_once(said, [&] {
      fmt::print(stderr,
                 "warning: --time-from captured '{}', which is a rate, so its time is 1 / rate; use --rate-from\n",
                 printable(figure.text));
    });
  }
  return {.seconds = figure.seconds, .wall_seconds = wall_seconds, .is_bare_number = !figure.has_unit};
}

}  // namespace teamtune
