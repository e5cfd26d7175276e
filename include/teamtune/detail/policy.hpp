#pragma once

#include <Kokkos_Core.hpp>
#include <teamtune/team_shape.hpp>

namespace teamtune::detail {

/// AUTO is a type of its own in Kokkos, with no number that means it on every back end.
template <class Policy>
Policy make_policy(int league_size, const TeamShape& shape) {
  const auto with_team = [&](const auto& team_size) {
    return shape.vector_length == TeamShape::automatic ? Policy(league_size, team_size, Kokkos::AUTO)
                                                       : Policy(league_size, team_size, shape.vector_length);
  };
  Policy policy = shape.team_size == TeamShape::automatic ? with_team(Kokkos::AUTO) : with_team(shape.team_size);
  for (const int level : {0, 1}) {
    const bool is_chosen = level == shape.scratch_level || shape.has_both_levels;
    const std::size_t fixed = level == 0 ? shape.fixed_scratch : 0;
    if (!is_chosen && fixed == 0) continue;
    policy.set_scratch_size(level, Kokkos::PerTeam(static_cast<int>(fixed + (is_chosen ? shape.scratch_per_team : 0))),
                            Kokkos::PerThread(static_cast<int>(is_chosen ? shape.scratch_per_thread : 0)));
  }
  return policy;
}

/// A policy for asking about team sizes. Constructing one with a team that is too large would abort.
template <class Policy>
Policy make_probe(TeamShape shape) {
  shape.team_size = TeamShape::automatic;
  return make_policy<Policy>(1, shape);
}

}  // namespace teamtune::detail
