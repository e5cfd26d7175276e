#pragma once

// A time or a rate as a program prints it.

#include <string>
#include <string_view>

namespace teamtune {

/// As the user gave them. At most one pattern is not empty.
struct FigureOptions {
  std::string time_from{};
  std::string rate_from{};
  std::string time_unit{};
};

/// What the user says of a figure.
struct FigureForm {
  bool is_rate = false;
  /// Of a time that is printed without a unit; zero when not given.
  double unit_seconds = 0;
};

struct Figure {
  /// Of a rate, the time that one unit of it takes. Zero when it could not be read.
  double seconds = 0;
  bool is_rate = false;
  /// Whether its unit bears out what the user says it is.
  bool has_unit = false;
  /// The word behind a rate, if that is no unit that we know.
  std::string unknown_unit{};
  /// Where it stands in its line, with the unit.
  std::string_view text{};
  /// Why it has no time, to follow the captured text.
  const char* fault = "";
};

/// `captured` lies in `match`, and that in `line`. A capture that is only a part of a figure stands for all of it. A
/// figure with the unit of a rate is one, unless the form has a unit of time.
Figure read_figure(std::string_view line, std::string_view match, std::string_view captured, const FigureForm& form);

}  // namespace teamtune
