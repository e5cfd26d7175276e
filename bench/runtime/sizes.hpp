#pragma once

// Which problem a launch belongs to. A site's first launch at some size makes a problem of exactly that size.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <teamtune/detail/site_key.hpp>
#include <teamtune/settings.hpp>

namespace teamtune {

using detail::shared_size_factor;
/// Only launches under this factor from a problem are timed for it, so that its times can be compared.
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

/// The nearest of these things whose problem a launch may share; null if there is none.
template <class Things, class ProblemOf>
auto* with_shared_problem(Things& things, const Settings& launch, const ProblemOf& problem_of) {
  const auto factor = [&](const auto& thing) {
    return size_factor(std::invoke(problem_of, thing), launch).value_or(HUGE_VAL);
  };
  const auto nearest = std::ranges::min_element(things, {}, factor);
  return nearest != things.end() && factor(*nearest) < shared_size_factor ? &*nearest : nullptr;
}

inline bool has_no_work(const Settings& problem) {
  return std::ranges::any_of(problem, [](const auto& axis) { return axis.second < Value(1); });
}

}  // namespace teamtune
