#pragma once

// Everything a workload with an MDRangePolicy needs.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kernel.hpp>
#include <teamtune/kernel_problem.hpp>

namespace teamtune {

/// A `parallel_for` over your own policy. Its tile, or Kokkos's if it has none, is the default.
template <class... Traits, class Functor>
Launch mdrange_for(const Kokkos::MDRangePolicy<Traits...>& policy, const Functor& functor) {
  return detail::launch_of(policy, detail::Body<false, Functor>{functor, {}});
}

/// A `parallel_reduce` over it, into a View or a reducer such as Kokkos::Max.
template <class... Traits, class Functor, class Result>
Launch mdrange_reduce(const Kokkos::MDRangePolicy<Traits...>& policy, const Functor& functor, const Result& result) {
  return detail::launch_of(policy, detail::verifiable_reduction(functor, result));
}

/// One problem of a workload that launches an MDRangePolicy of this rank.
template <int Rank>
class MDRangeProblem : public PolicyProblem {
  static_assert(Rank >= 1 && Rank <= detail::max_rank, "an MDRangePolicy has a rank from 1 to 6");

 public:
  using PolicyProblem::PolicyProblem;

  static const detail::Kind& kind() { return detail::mdrange_kind(Rank); }
};

}  // namespace teamtune
