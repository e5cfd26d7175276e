#pragma once

// Launch bounds are part of a policy's type, so a kernel is compiled once for each that may be chosen.

#include <teamtune/config.hpp>
#include <teamtune/detail/bounds.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/lookup.hpp>

namespace teamtune {
namespace detail {

/// Calls `use` with these bounds if they are among `Known`. A back end that has no use for bounds gets none.
template <const auto& Known, std::size_t Index = 0, class Use>
auto with_bounds_of([[maybe_unused]] Bounds bounds, const Use& use) {
  if constexpr (heeds_launch_bounds && Index < Known.size()) {
    constexpr Bounds known = Known[Index];
    if (bounds == known) return use(Kokkos::LaunchBounds<known.threads, known.blocks>());
    return with_bounds_of<Known, Index + 1>(bounds, use);
  } else {
    return use(Kokkos::LaunchBounds<>());
  }
}

}  // namespace detail

/// Calls `use` with the config's Kokkos::LaunchBounds, whose type is a trait for `team_for` or `team_reduce`.
/// The workload needs `.launch_bounds()`.
template <class Use>
auto with_launch_bounds(const Config& config, const Use& use) {
  return detail::with_bounds_of<detail::tuned_bounds>(
      detail::bounds_named(config.text("launch_bounds")).value_or(detail::Bounds()), use);
}

/// The same in an application, for `team_policy` or `reduce_policy`.
template <class Use>
auto with_launch_bounds(const Choice& choice, const Use& use) {
  const std::string name = choice.match == Match::fallback ? "none" : choice.config.text_or("launch_bounds", "none");
  return detail::with_bounds_of<detail::tuned_bounds>(detail::bounds_named(name).value_or(detail::Bounds()), use);
}

}  // namespace teamtune
