#pragma once

// Tuning tables inside an application. Link teamtune::apply, and initialise Kokkos before calling any of this.

#include <optional>
#include <teamtune/detail/apply.hpp>
#include <teamtune/detail/site_team.hpp>
#include <teamtune/launch_bounds.hpp>
#include <teamtune/team_launch.hpp>

namespace teamtune {

namespace detail {

/// Asks about a functor and never launches it.
template <class Policy, class Functor, class Pattern>
class Inquiry final : public Kernel {
 public:
  explicit Inquiry(const Functor& functor) : functor_(functor) {}

  int team_size_max(const TeamShape& shape) const override {
    return make_probe<Policy>(shape).team_size_max(functor_, Pattern());
  }
  int team_size_recommended(const TeamShape& shape) const override {
    return make_probe<Policy>(shape).team_size_recommended(functor_, Pattern());
  }
  void launch(const std::string& /*label*/, int /*league_size*/, const TeamShape& /*shape*/) const override {}

 private:
  const Functor& functor_;
};

template <class Pattern, class... Traits, class Functor>
auto policy_for(const Choice& choice, League league, const Functor& functor, const Scratch& scratch) {
  using Policy = typename TunedPolicy<Traits...>::type;
  const Placed placed = place(choice, {league, std::make_shared<Inquiry<Policy, Functor, Pattern>>(functor)}, scratch);
  return make_policy<Policy>(placed.league_size, placed.shape);
}

template <class Policy, class SomeBody>
Policy tuned_or_own(const Choice& choice, const Policy& own, const SomeBody& body,
                    const std::optional<League>& league) {
  require_default_space<Policy>();
  const League teams = league.value_or(League(own.league_size()));
  const auto tuning = team_tuning_for(choice, team_site_of(own, teams, body, false, true), {});
  return tuning ? retuned(own, teams, *tuning) : own;
}

}  // namespace detail

/// A TeamPolicy<Traits...> for `parallel_for`, with its scratch. A choice that is illegal for `functor` gives AUTO.
template <class... Traits, class Functor>
auto team_policy(const Choice& choice, League league, const Functor& functor, const Scratch& scratch = {}) {
  return detail::policy_for<Kokkos::ParallelForTag, Traits...>(choice, league, functor, scratch);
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
  return detail::policy_for<Kokkos::ParallelReduceTag, Traits...>(choice, league, functor, scratch);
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
  using Policy = typename detail::TunedPolicy<Traits...>::type;
  const detail::Placed placed = detail::place(choice, team_reduce<Traits...>(league, functor, reducer), scratch);
  return detail::make_policy<Policy>(placed.league_size, placed.shape);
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
  return detail::tuned_or_own(choice, own, detail::Body<false, Functor>{functor, {}}, league);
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
