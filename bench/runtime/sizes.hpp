#pragma once

// Which problem a launch belongs to. A site's first launch at some size makes a problem of exactly that size.

#include <algorithm>
#include <optional>
#include <teamtune/settings.hpp>

namespace teamtune {

/// Launches under this factor from a problem share its entry.
inline constexpr double shared_size_factor = 1.5;
/// Only those under this one are timed for it, so that its times can be compared.
inline constexpr double timed_size_factor = 1.05;
inline constexpr std::size_t most_problems_a_site = 8;

/// The largest factor between the two on any axis; none when they differ in more than sizes.
inline std::optional<double> size_factor(const Settings& a, const Settings& b) {
  if (a.size() != b.size()) return std::nullopt;
  double factor = 1;
  for (const auto& [axis, ours] : a) {
    const Value* theirs = b.find(axis);
    if (theirs != nullptr && *theirs == ours) continue;
    if (theirs == nullptr || !theirs->is_number() || !ours.is_number()) return std::nullopt;
    factor = std::max({factor, ours.number() / theirs->number(), theirs->number() / ours.number()});
  }
  return factor;
}

}  // namespace teamtune
