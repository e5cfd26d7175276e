#pragma once

// A rate that is taken for a time, or a time for a rate, would make the slowest config win.

#include <array>
#include <vector>

#include "platform/process/reading.hpp"

namespace teamtune {

/// Holds the figures of two kinds of run against their wall times.
class FigureCheck {
 public:
  explicit FigureCheck(const OwnFigure& figure) : is_rate_(figure.is_rate) {}

  void add(const RunTimes& one, const RunTimes& other);
  /// Whether the pairs so far look as if the figure were read upside down.
  bool is_suspect() const;
  /// Throws InputError when that is so beyond chance.
  void require_right_way_up() const;

 private:
  bool is_rate_;
  bool is_bare_number_ = true;
  std::array<std::vector<double>, 2> figures_;
  std::array<std::vector<double>, 2> walls_;
};

}  // namespace teamtune
