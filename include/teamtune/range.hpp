#pragma once

// Everything a workload with a RangePolicy needs.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kernel.hpp>
#include <teamtune/kernel_problem.hpp>

namespace teamtune {

/// A `parallel_for` over your own policy, which is the default.
template <class... Traits, class Functor>
Launch range_for(const Kokkos::RangePolicy<Traits...>& policy, const Functor& functor) {
  return detail::launch_of(policy, detail::Body<false, Functor>{functor, {}});
}

/// A `parallel_reduce` over it, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
Launch range_reduce(const Kokkos::RangePolicy<Traits...>& policy, const Functor& functor, const Result& result) {
  return detail::launch_of(policy, detail::verifiable_reduction(functor, result));
}

/// One problem of a workload that launches a RangePolicy.
class RangeProblem : public PolicyProblem {
 public:
  using PolicyProblem::PolicyProblem;

  static const detail::Kind& kind() { return detail::range_kind(); }
};

}  // namespace teamtune
