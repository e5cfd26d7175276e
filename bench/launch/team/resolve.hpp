#pragma once

#include "launch/policy_kind.hpp"
#include "launch/team/rules.hpp"

namespace teamtune {

/// The team size, vector length and scratch level that a config names; AUTO and none where it names nothing.
TeamShape shape_of(const Settings& config);

/// The same with the hint and the launch bounds, where the kernel is compiled for those. Throws Skip.
TeamShape shape_for(const Settings& config, const detail::Teams& teams);

inline bool asks_for_scratch(const Launch& launch) {
  const TeamShape& own = policy_of<detail::Teams>(launch).own;
  return own.scratch_per_team + own.scratch_per_thread > 0;
}

detail::Residency residency_of(double team_size, double vector_length, const Backend& backend);

/// Asks Kokkos whether a team size, vector length and scratch level are legal for this launch, and what AUTO means for
/// it. Throws Skip when they are not.
Resolved resolve_teams(const TeamShape& asked, const Launch& launch, const detail::ConfigUse& use,
                       const Backend& backend);

}  // namespace teamtune
