#pragma once

// A tuned MDRangePolicy inside an application. Link teamtune::apply.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kernel.hpp>

namespace teamtune {

/// `policy` with the tuned tile, or as it is when the choice has none that is legal for `functor`.
/// For a `parallel_reduce`, also pass its result or reducer, on which a GPU's limits depend.
template <class... Traits, class Functor, class Result = detail::NoResult>
Kokkos::MDRangePolicy<Traits...> mdrange_policy(const Choice& choice, const Kokkos::MDRangePolicy<Traits...>& policy,
                                                const Functor& functor, const Result& result = {}) {
  using Body = detail::Body<!std::is_same_v<Result, detail::NoResult>, const Functor&, const Result&>;
  const detail::Shape shape = detail::shape_for(choice, policy, Body{functor, std::tie(result)});
  const auto* const tile = std::get_if<detail::PerDimension>(&shape);
  return tile != nullptr ? detail::with_tile(policy, *tile) : policy;
}

/// The same, looked up in `table()`.
template <class... Traits, class Functor, class Result = detail::NoResult>
Kokkos::MDRangePolicy<Traits...> mdrange_policy(std::string_view workload, Query problem,
                                                const Kokkos::MDRangePolicy<Traits...>& policy, const Functor& functor,
                                                const Result& result = {}) {
  return mdrange_policy(table().lookup(workload, problem), policy, functor, result);
}

}  // namespace teamtune
