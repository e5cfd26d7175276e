#pragma once

#include <string>

namespace teamtune {

/// What a deep_copy goes from and to.
struct CopyEnds {
  /// From the name of a row of counters.
  explicit CopyEnds(const std::string& name);

  /// Whether it sets every element to one value, and so moves no data between its memory spaces.
  bool is_fill() const { return from_label == "Scalar" || from_label == "(none)"; }
  /// As in "Host to Cuda: x_mirror to x".
  std::string text() const;

  std::string from_space;
  std::string to_space;
  std::string from_label;
  std::string to_label;
};

}  // namespace teamtune
