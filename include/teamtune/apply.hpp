#pragma once

// Tuning tables inside an application. Link teamtune::apply, and initialise Kokkos before calling any of this.

#include <Kokkos_Core.hpp>
#include <optional>
#include <teamtune/detail/apply.hpp>
#include <teamtune/launch_bounds.hpp>
#include <teamtune/team_launch.hpp>

namespace teamtune {

namespace detail {

template <class... Traits, class SomeBody>
auto policy_for(const Choice& choice, League league, const SomeBody& body, const Scratch& scratch) {
  using Policy = Kokkos::TeamPolicy<Traits...>;
  Teams teams{league};
  teams.own.scratch_level = scratch.default_level;
  teams.own.scratch_per_team = scratch.per_team;
  teams.own.scratch_per_thread = scratch.per_thread;
  teams.own.fixed_scratch = scratch.fixed;
  const Policy empty(0, Kokkos::AUTO);
  return with_teams(empty, std::get<TeamShape>(tuned_shape(choice, teams, AskedKernel<Policy, SomeBody>(empty, body))));
}

template <class Policy, class SomeBody>
Policy tuned_or_own(const Choice& choice, const Policy& own, const SomeBody& body,
                    const std::optional<League>& league) {
  const Shape shape = shape_for(choice, own, body, {league ? &*league : nullptr, false, true});
  return std::holds_alternative<TeamShape>(shape) ? with_teams(own, std::get<TeamShape>(shape)) : own;
}

}  // namespace detail

/// A TeamPolicy<Traits...> for `parallel_for`, with its scratch. A choice that is illegal for `functor` gives AUTO.
template <class... Traits, class Functor>
auto team_policy(const Choice& choice, League league, const Functor& functor, const Scratch& scratch = {}) {
  return detail::policy_for<Traits...>(choice, league, detail::Body<false, const Functor&>{functor, {}}, scratch);
}

/// The same, looked up in `table()`.
template <class... Traits, class Functor>
auto team_policy(std::string_view workload, Query problem, League league, const Functor& functor,
                 const Scratch& scratch = {}) {
  return team_policy<Traits...>(table().lookup(workload, problem), league, functor, scratch);
}

/// The same for `parallel_reduce`, whose teams have other limits.
template <class... Traits, class Functor>
auto reduce_policy(const Choice& choice, League league, const Functor& functor, const Scratch& scratch = {}) {
  return detail::policy_for<Traits...>(choice, league, detail::reduction_body(functor, std::tie()), scratch);
}

template <class... Traits, class Functor>
auto reduce_policy(std::string_view workload, Query problem, League league, const Functor& functor,
                   const Scratch& scratch = {}) {
  return reduce_policy<Traits...>(table().lookup(workload, problem), league, functor, scratch);
}

/// The same for a reduction with a reducer, such as Kokkos::MaxLoc, on which a GPU's limits depend.
template <class... Traits, class Functor, class Reducer, std::enable_if_t<Kokkos::is_reducer<Reducer>::value, int> = 0>
auto reduce_policy(const Choice& choice, League league, const Functor& functor, const Reducer& reducer,
                   const Scratch& scratch = {}) {
  return detail::policy_for<Traits...>(choice, league, detail::reduction_body(functor, std::tie(reducer)), scratch);
}

template <class... Traits, class Functor, class Reducer, std::enable_if_t<Kokkos::is_reducer<Reducer>::value, int> = 0>
auto reduce_policy(std::string_view workload, Query problem, League league, const Functor& functor,
                   const Reducer& reducer, const Scratch& scratch = {}) {
  return reduce_policy<Traits...>(table().lookup(workload, problem), league, functor, reducer, scratch);
}

/// Your own policy with the tuned team size and vector length. It comes back as it is when the choice has nothing legal
/// for `functor`, or has its scratch at another level. Give `one_per_thread(n)` if the league depends on the team size.
template <class... Traits, class Functor>
Kokkos::TeamPolicy<Traits...> team_policy(const Choice& choice, const Kokkos::TeamPolicy<Traits...>& own,
                                          const Functor& functor, const std::optional<League>& league = {}) {
  return detail::tuned_or_own(choice, own, detail::Body<false, const Functor&>{functor, {}}, league);
}

template <class... Traits, class Functor>
Kokkos::TeamPolicy<Traits...> team_policy(std::string_view workload, Query problem,
                                          const Kokkos::TeamPolicy<Traits...>& own, const Functor& functor,
                                          const std::optional<League>& league = {}) {
  return team_policy(table().lookup(workload, problem), own, functor, league);
}

/// The same for a `parallel_reduce` into this result or reducer.
template <class... Traits, class Functor, class Result>
Kokkos::TeamPolicy<Traits...> reduce_policy(const Choice& choice, const Kokkos::TeamPolicy<Traits...>& own,
                                            const Functor& functor, const Result& result,
                                            const std::optional<League>& league = {}) {
  return detail::tuned_or_own(choice, own, detail::reduction_body(functor, std::tie(result)), league);
}

template <class... Traits, class Functor, class Result>
Kokkos::TeamPolicy<Traits...> reduce_policy(std::string_view workload, Query problem,
                                            const Kokkos::TeamPolicy<Traits...>& own, const Functor& functor,
                                            const Result& result, const std::optional<League>& league = {}) {
  return reduce_policy(table().lookup(workload, problem), own, functor, result, league);
}

/// The level at which a policy has scratch, for the functor to use; -1 when it has none. Pass the Scratch that the
/// policy was made with if that has fixed bytes, which do not count.
template <class Policy>
int scratch_level(const Policy& policy, const Scratch& scratch = {}) {
  for (const int level : {0, 1}) {
    if (static_cast<std::size_t>(policy.scratch_size(level, 1)) > (level == 0 ? scratch.fixed : 0)) return level;
  }
  return TeamShape::no_scratch;
}

}  // namespace teamtune
