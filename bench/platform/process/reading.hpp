#pragma once

// What --time-from, --rate-from and --result-from take from a program's output.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/process/figure.hpp"
#include "platform/process/transcript.hpp"
#include "platform/process/units.hpp"

namespace teamtune {

inline constexpr std::size_t most_results = 1'000'000;

/// Parts of a line.
struct PatternMatch {
  std::string_view whole;
  /// What the groups capture, or with no group in the pattern all of it. There is at least one.
  std::vector<std::string_view> captured;
};
using Pattern = std::function<std::vector<PatternMatch>(std::string_view line)>;

/// Null for an empty text. Throws InputError, which names `option`.
Pattern compile_pattern(const char* option, const std::string& text);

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
  explicit operator bool() const { return pattern != nullptr; }

  Pattern pattern;
  /// That of the first rate that was read without a known one.
  mutable std::optional<std::string> unknown_unit;
};

/// What one run has printed.
struct Reading {
  /// Warns, once in a process, when --time-from has captured a rate.
  Reading(const Transcript& transcript, const OwnFigure& time, const Pattern& result);

  /// From the last match. None when there is none, or it is no time; `time_fault` then says which.
  std::optional<double> seconds;
  std::string time_fault;
  /// Whether there is a figure, and it has no unit.
  bool is_bare_number = false;
  /// One past the limit, when there were more.
  std::vector<std::string> results;
};

/// What makes these unfit to compare with; empty when they are numbers.
std::string fault_in_results(const std::vector<std::string>& results);

/// How results differ from the default's; empty when they agree. `tolerance` is a share and an amount. Without one,
/// whole numbers must be equal, and others agree to 1e-10 of their size.
std::string difference(const std::vector<std::string>& results, const std::vector<std::string>& reference,
                       const std::vector<double>& tolerance);

}  // namespace teamtune
