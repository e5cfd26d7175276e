#pragma once

// Launches a RangePolicy or MDRangePolicy in whichever form a workload's table has for it. Link teamtune::apply.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kernel.hpp>

namespace teamtune {
namespace detail {

template <class Policy, class SomeBody>
void launch_as_chosen(const Choice& choice, const std::string& label, const Policy& policy, const SomeBody& body) {
  static_assert(!is_team_policy<Policy>, "for a TeamPolicy, use team_policy or reduce_policy");
  launch_in_shape(label, policy, shape_for(choice, policy, body), body, {});
}

}  // namespace detail

/// Kokkos's `parallel_for` as tuned, or with `policy` as it is when the choice has nothing legal for it.
template <class Policy, class Functor>
void tuned_for(const Choice& choice, const std::string& label, const Policy& policy, const Functor& functor) {
  detail::launch_as_chosen(choice, label, policy, detail::at_site(detail::Body<false, const Functor&>{functor, {}}));
}

/// The same for `parallel_reduce`, with the results or reducers that it takes.
template <class Policy, class Functor, class... Results>
void tuned_reduce(const Choice& choice, const std::string& label, const Policy& policy, const Functor& functor,
                  Results&&... results) {
  detail::launch_as_chosen(choice, label, policy,
                           detail::at_site(detail::reduction_body(functor, std::tie(results...))));
}

}  // namespace teamtune
