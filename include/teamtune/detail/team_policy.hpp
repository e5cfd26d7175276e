#pragma once

// A TeamPolicy as plain data, and in another shape.

#include <algorithm>
#include <teamtune/detail/forms.hpp>
#include <teamtune/detail/reduction.hpp>
#include <utility>

namespace teamtune::detail {

/// What the options of a call say of a policy that the user wrote.
struct PolicyOptions {
  const League* league = nullptr;
  bool may_move_scratch = false;
  bool says_any_shape = false;
  bool says_simd_safe = false;

  template <class Policy>
  League league_of(const Policy& policy) const {
    return league != nullptr ? *league : League(policy.league_size());
  }
};

template <class... Traits, class SomeBody>
Teams describe(const Kokkos::TeamPolicy<Traits...>& policy, const SomeBody& /*body*/, const SiteConfig& /*config*/,
               const PolicyOptions& options) {
  Teams teams{options.league_of(policy)};
  TeamShape& own = teams.own;
  if (!policy.impl_auto_team_size()) own.team_size = policy.team_size();
  if (!policy.impl_auto_vector_length() && policy.impl_vector_length() > 1)
    own.vector_length = policy.impl_vector_length();
  for (const int level : {0, 1}) {
    if (policy.scratch_size(level, 1) == 0) continue;
    own.scratch_level = level;
    own.fixed_scratch = std::exchange(own.scratch_per_team, policy.scratch_size(level, 0));
    own.fixed_scratch_per_thread =
        std::exchange(own.scratch_per_thread, policy.scratch_size(level, 1) - own.scratch_per_team);
  }
  teams.is_written = true;
  teams.may_move_scratch =
      options.may_move_scratch && (policy.scratch_size(0, 1) > 0) != (policy.scratch_size(1, 1) > 0);
  teams.is_any_shape_right = options.says_any_shape || teams.league.per_thread;
  teams.tag = tag_of<Kokkos::TeamPolicy<Traits...>>();
  teams.forms = forms_of<Kokkos::TeamPolicy<Traits...>, SomeBody>();
  return teams;
}

template <class Policy>
bool has_scratch_of(const Policy& policy, const TeamShape& shape) {
  const auto is_same = [&](int level, int threads) {
    return static_cast<std::size_t>(policy.scratch_size(level, threads)) == shape.scratch_at(level, threads);
  };
  return is_same(0, 0) && is_same(0, 1) && is_same(1, 0) && is_same(1, 1);
}

/// Keeps the traits, the execution space instance, the occupancy, and a chunk size that the user has set.
template <class Policy>
Policy with_teams(const Policy& own, const TeamShape& shape) {
  if constexpr (on_gpu) {
    // Constructing a policy copies its execution space several times over, which costs more than all the rest. A GPU's
    // holds AUTO as -1, and derives nothing from these sizes.
    if (shape.league_size == own.league_size() && has_scratch_of(own, shape)) {
      Policy policy = own;
      policy.impl_set_team_size(shape.team_size == TeamShape::automatic ? -1 : shape.team_size);
      policy.impl_set_vector_length(std::max(1, shape.vector_length));
      return policy;
    }
  }
  // AUTO is a type of its own in Kokkos, with no number that means it on every back end.
  const auto with_team = [&](const auto& team_size) {
    return shape.vector_length == TeamShape::automatic
               ? Policy(own.space(), shape.league_size, team_size, Kokkos::AUTO)
               : Policy(own.space(), shape.league_size, team_size, shape.vector_length);
  };
  Policy policy = shape.team_size == TeamShape::automatic ? with_team(Kokkos::AUTO) : with_team(shape.team_size);
  const bool has_scratch =
      shape.scratch_level != TeamShape::no_scratch || shape.fixed_scratch > 0 || shape.has_both_levels;
  for (int level = 0; has_scratch && level < 2; ++level) {
    const auto per_team = static_cast<int>(shape.scratch_at(level, 0));
    const auto per_thread = static_cast<int>(shape.scratch_at(level, 1)) - per_team;
    if (per_team + per_thread > 0)
      policy.set_scratch_size(level, Kokkos::PerTeam(per_team), Kokkos::PerThread(per_thread));
  }
  if constexpr (Policy::experimental_contains_desired_occupancy)
    policy.impl_set_desired_occupancy(own.impl_get_desired_occupancy());
  if constexpr (!on_gpu) {
    if (own.league_size() > 0 &&
        own.chunk_size() != Policy(own.space(), own.league_size(), own.team_size()).chunk_size())
      policy.set_chunk_size(own.chunk_size());
  }
  return policy;
}

/// Calls `use` with the policy as the type that has the shape's bounds and hint. Bounds always come with any hint.
template <class SomeBody, class... Traits, class Use>
auto with_traits(const Kokkos::TeamPolicy<Traits...>& policy, [[maybe_unused]] const TeamShape& shape, const Use& use) {
  using Policy = Kokkos::TeamPolicy<Traits...>;
  constexpr Forms forms = forms_of<Policy, SomeBody>();
  [[maybe_unused]] const auto use_hinted = [&](const auto& plain) {
    if constexpr (forms_of<Policy, SomeBody>().has_hint) {
      return use(hinted(plain));
    } else {
      return use(plain);
    }
  };
  if constexpr (forms.has_bounds) {
    if (shape.bounds.threads > 0) {
      return with_bounds_of<walk_bounds, (SomeBody::copies >> copy::bounded_policies) | 1U>(
          shape.bounds, [&](auto bounds) {
            if constexpr (decltype(bounds)::maxTperB > 0) {
              using Bounded =
                  Tagged<Kokkos::TeamPolicy, typename Policy::work_tag, Kokkos::IndexType<typename Policy::index_type>,
                         typename Policy::schedule_type, typename Policy::work_item_property, decltype(bounds)>;
              return use_hinted(typename Bounded::type(policy));
            } else {
              return use(policy);
            }
          });
    }
  }
  if constexpr ((SomeBody::copies & copy::hinted) != 0) {
    if (shape.is_light) return use_hinted(policy);
  }
  return use(policy);
}

/// Stands in for a functor whose kernel Kokkos cannot be asked about.
struct NoWork {
  template <class... Arguments>
  KOKKOS_FUNCTION void operator()(const Arguments&... /*arguments*/) const {}
};

template <class Policy, class SomeBody>
int team_size_of(TeamSizes::TeamSize which, const Policy& policy, [[maybe_unused]] int vector_length,
                 const SomeBody& body, const SiteConfig& config) {
  const auto ask = [&](const auto& functor, auto pattern) {
    return which == TeamSizes::TeamSize::largest ? policy.team_size_max(functor, pattern)
                                                 : policy.team_size_recommended(functor, pattern);
  };
  // A CPU's limits are the same for every kernel.
  if constexpr (!on_gpu || !SomeBody::is_reduction) {
    return ask(body.functor(config), Kokkos::ParallelForTag());
  } else if constexpr (SomeBody::result_count == 0) {
    return ask(body.functor(config), Kokkos::ParallelReduceTag());
  } else if constexpr (SomeBody::result_count == 1) {
    return reduction_team_size(which == TeamSizes::TeamSize::largest, policy, body.functor(config), body.result(), 0);
  } else {
    return std::min(ask(NoWork(), Kokkos::ParallelForTag()), threads_for_any_kernel / std::max(1, vector_length));
  }
}

template <class Policy, class SomeBody>
int team_size_for(TeamSizes::TeamSize which, const Policy& own, TeamShape shape, const SomeBody& body,
                  const SiteConfig& config) {
  // Constructing a policy with a team that is too large would abort.
  shape.team_size = TeamShape::automatic;
  shape.league_size = 1;
  return with_traits<SomeBody>(with_teams(own, shape), shape, [&](const auto& policy) {
    return team_size_of(which, policy, shape.vector_length, body, config);
  });
}

}  // namespace teamtune::detail
