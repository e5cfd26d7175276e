#pragma once

// What a program gains from more ranks or threads.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace teamtune {

/// From this on, a part of a program is said to scale.
inline constexpr double good_efficiency = 0.75;

/// What a profiled run had to work with.
struct Workers {
  explicit Workers(const LaunchResults& profile);

  double ranks;
  /// Of one rank. Zero where they are unknown, or a GPU does the work.
  double threads;

  /// How many times as many as `other` has.
  double over(const Workers& other) const;
  /// As in "4 ranks of 2 threads".
  std::string text() const;
  auto operator<=>(const Workers&) const = default;
};

/// Two sides whose profiles have different numbers of workers.
struct Scaling {
  /// None for any other sides. Throws InputError where such profiles would count as launches of one thing.
  static std::optional<Scaling> between(const std::array<std::vector<LaunchResults>, 2>& sides);

  /// Gives each row its efficiency. With `is_weak`, the problem has grown with the workers.
  void rate(Comparison& comparison, bool is_weak) const;

  std::array<Workers, 2> workers;
};

}  // namespace teamtune
