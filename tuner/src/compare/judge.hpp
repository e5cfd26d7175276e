#pragma once

#include <array>
#include <teamtune/comparison.hpp>
#include <vector>

namespace teamtune {

/// From this many launches of both sides, their own spread is trusted.
inline constexpr double enough_launches = 20;

/// From one launch a side, a change this large is pointed out even when it gets no verdict.
inline constexpr double eye_catching_ratio = 1.5;

/// One benchmark's time in each launch of each side.
using Times = std::array<std::vector<double>, 2>;

/// In a paired design, only of the rounds in which both sides have one.
Times times_of(const History& history, Design design);

}  // namespace teamtune
