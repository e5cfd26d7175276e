#pragma once

// What --time-from and --result-from take from a program's output.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/transcript.hpp"

namespace teamtune {

inline constexpr std::size_t most_results = 1'000'000;

/// A number as C, C++, Fortran or Python prints it, NaN and hexadecimal too, and its length. That is zero when the text
/// starts with none.
std::pair<double, std::size_t> number_at_start(std::string_view text);

/// For each match in a line: what its groups capture, or with no group in the pattern all of it.
using Pattern = std::function<std::vector<std::vector<std::string>>(std::string_view line)>;

/// Null for an empty text. Throws InputError, which names `option`.
Pattern compile_pattern(const char* option, const std::string& text);

/// What one run has printed.
class Reading {
 public:
  Reading(const Transcript& transcript, const Pattern& time, const Pattern& result);

  /// From the last match. None when there is none, or it is no time; `time_fault` then says which.
  std::optional<double> seconds() const;
  std::string time_fault() const;
  /// One past the limit, when there were more.
  const std::vector<std::string>& results() const { return results_; }

 private:
  std::optional<std::string> time_text_;
  std::vector<std::string> results_;
};

/// What makes these unfit to compare with; empty when they are numbers.
std::string fault_in_results(const std::vector<std::string>& results);

/// How results differ from the default's; empty when they agree. `tolerance` is a share and an amount. Without one,
/// whole numbers must be equal, and others agree to 1e-10 of their size.
std::string difference(const std::vector<std::string>& results, const std::vector<std::string>& reference,
                       const std::vector<double>& tolerance);

}  // namespace teamtune
