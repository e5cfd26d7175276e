#pragma once

// A time or a rate as a program prints it.

#include <string>
#include <string_view>

namespace teamtune {

struct Figure {
  /// Of a rate, the time that one unit of it takes. Zero when it could not be read.
  double seconds = 0;
  bool is_rate = false;
  /// Whether the program said that this is a time, or a rate.
  bool has_unit = false;
  /// Where it stands in its line, with the unit.
  std::string_view text{};
  /// Why it has no time, to follow the captured text.
  const char* fault = "";
};

/// `captured` lies in `match`, and that in `line`. A capture that is only a part of a figure stands for all of it. A
/// figure with the unit of a rate is one, whatever `is_rate` says.
Figure read_figure(std::string_view line, std::string_view match, std::string_view captured, bool is_rate);

}  // namespace teamtune
