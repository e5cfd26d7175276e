#pragma once

// Launch bounds are part of a policy's type, so a kernel is compiled once for each that may be chosen.

#include <teamtune/config.hpp>
#include <teamtune/detail/copies.hpp>
#include <teamtune/kokkos.hpp>
#include <teamtune/lookup.hpp>

namespace teamtune {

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
