#pragma once

// How far a result may be from that of a plain run.

#include <cstdint>
#include <string>
#include <vector>

#include "verify/program/printed.hpp"

namespace teamtune {

struct Leeway {
  /// The least precise numbers whose sums are taken in another order. With none, results must be the same.
  enum class Reorders : std::uint8_t { none, doubles, floats };

  Reorders reorders = Reorders::none;
  /// The user's share and amount, if any.
  std::vector<double> tolerance{};
  /// The share by which a real number may move, whatever is reordered.
  double least_share = 0;
  /// Values that the program may just be echoing: the plain run's, and the other's in its place.
  std::vector<std::pair<double, double>> settings{};
  /// The names of the axes and the command's arguments, by which a line shows that it is such an echo.
  std::string setting_words{};
  /// What cancelling terms may leave in a column of a file whose numbers reach 1. Smaller columns get that much less.
  double remainder = 0;
  /// Whether the program iterates until it converges, which leaves its results only as precise as that.
  bool has_solver = false;

  /// Whether the run was asked to work in another way. It may then warn otherwise, and have other ranks or threads that
  /// each print a line or write a file.
  bool is_another_config() const { return !settings.empty(); }

  /// The share of its size by which rounding may move a real number.
  double share() const;
  bool is_tolerated(double actual, double expected) const;
};

bool agrees(const PrintedNumber& actual, const PrintedNumber& expected, const Leeway& leeway);

}  // namespace teamtune
