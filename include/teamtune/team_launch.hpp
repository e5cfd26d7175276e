#pragma once

#include <Kokkos_Core.hpp>
#include <teamtune/config.hpp>
#include <teamtune/detail/kernel.hpp>

namespace teamtune {

namespace detail {

template <class... Traits, class SomeBody>
Launch team_launch(League league, const SomeBody& body) {
  using Policy = Kokkos::TeamPolicy<Traits...>;
  Teams teams{league};
  teams.forms = forms_of<Policy, SomeBody>();
  return {teams, std::make_shared<KernelOf<Policy, SomeBody>>(Policy(0, Kokkos::AUTO), body)};
}

}  // namespace detail

/// A `parallel_for` over a TeamPolicy<Traits...>. Traits are a work tag, a schedule or launch bounds.
template <class... Traits, class Functor>
Launch team_for(League league, const Functor& functor) {
  return detail::team_launch<Traits...>(league, detail::Body<false, Functor>{functor, {}});
}

/// A `parallel_reduce` over a TeamPolicy<Traits...>, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
Launch team_reduce(League league, const Functor& functor, const Result& result) {
  return detail::team_launch<Traits...>(league, detail::verifiable_reduction(functor, result));
}

}  // namespace teamtune
