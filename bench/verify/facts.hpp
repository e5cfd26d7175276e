#pragma once

namespace teamtune {

/// A config's facts: what it was checked to, and how far the caller's own launches differ.
inline constexpr const char* relative_tolerance_fact = "relative_tolerance";
inline constexpr const char* absolute_tolerance_fact = "absolute_tolerance";
inline constexpr const char* repeat_difference_fact = "repeat_difference";

}  // namespace teamtune
