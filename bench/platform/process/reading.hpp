#pragma once

// The patterns that the user gives for a program's output, and the time that one of them finds there.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/process/figure.hpp"
#include "platform/process/transcript.hpp"

namespace teamtune {

/// Parts of a line.
struct PatternMatch {
  std::string_view whole;
  /// What the groups capture, or with no group in the pattern all of it. There is at least one.
  std::vector<std::string_view> captured;
};
using Pattern = std::function<std::vector<PatternMatch>(std::string_view line)>;

/// Null for an empty text. Throws InputError, which names `option`.
Pattern compile_pattern(const char* option, const std::string& text);

/// One run, by its own figure and by the wall's clock.
struct RunTimes {
  double seconds = 0;
  double wall_seconds = 0;
  /// Whether only the user's choice of option says that it is a time, or a rate.
  bool is_bare_number = false;
};

/// The time or the rate that a program prints of itself.
struct OwnFigure : FigureForm {
  OwnFigure() = default;
  /// Throws InputError.
  explicit OwnFigure(const FigureOptions& options);

  const char* option() const { return is_rate ? "--rate-from" : "--time-from"; }
  /// Of nested groups, as in ([0-9]+(\.[0-9]+)?), the outer one counts.
  Figure in(std::string_view line, const PatternMatch& match) const {
    return read_figure(line, match.whole, match.captured.front(), *this);
  }
  /// By the last match, or with no pattern by the wall. Throws InputError when there is no match, or it is no figure.
  /// Warns, once in a process, when --time-from has captured a rate.
  RunTimes times_of(const Transcript& transcript, double wall_seconds) const;
  explicit operator bool() const { return pattern != nullptr; }

  Pattern pattern;
  /// That of the first rate that was read without a known one.
  mutable std::optional<std::string> unknown_unit;
};

}  // namespace teamtune
