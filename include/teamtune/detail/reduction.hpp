#pragma once

// Kokkos compiles a different GPU kernel for each reducer, so limits must be asked with the one that will be used.

#include <Kokkos_Core.hpp>
#include <type_traits>

namespace teamtune::detail {

#if KOKKOS_VERSION >= 40100
/// The reducer as `parallel_reduce` wraps it. `result` is a reducer, a View or a number.
template <class Policy, class Functor, class Result>
auto wrapped_reducer(const Functor& functor, const Result& result) {
  using Kokkos::Impl::FunctorAnalysis;
  using Pattern = Kokkos::Impl::FunctorPatternInterface::REDUCE;
  using Value = typename Kokkos::Impl::ParallelReduceReturnValue<void, Result, Functor>::value_type;
  if constexpr (Kokkos::is_reducer<Result>::value) {
    return typename FunctorAnalysis<Pattern, Policy, Result, Value>::Reducer(result);
  } else {
    return typename FunctorAnalysis<Pattern, Policy, Functor, Value>::Reducer(functor);
  }
}

template <class Policy, class Functor, class Result>
using WithReducer =
    Kokkos::Impl::CombinedFunctorReducer<Functor, decltype(wrapped_reducer<Policy>(std::declval<const Functor&>(),
                                                                                   std::declval<const Result&>()))>;

/// The largest team for this reduction, or else the recommended one. Newer versions take a wrapped reducer only under
/// these names.
template <class Policy, class Functor, class Result>
auto reduction_team_size(bool largest, const Policy& policy, const Functor& functor, const Result& result,
                         int /*preferred*/)
    -> decltype(policy.team_size_max_internal(functor, result, Kokkos::ParallelReduceTag())) {
  const auto reducer = wrapped_reducer<Policy>(functor, result);
  return largest ? policy.team_size_max_internal(functor, reducer, Kokkos::ParallelReduceTag())
                 : policy.team_size_recommended_internal(functor, reducer, Kokkos::ParallelReduceTag());
}
#endif

template <class Policy, class Functor, class Result>
int reduction_team_size(bool largest, const Policy& policy, const Functor& functor,
                        [[maybe_unused]] const Result& result, long /*otherwise*/) {
  const auto ask = [&](const auto&... reducer) {
    return largest ? policy.team_size_max(functor, reducer..., Kokkos::ParallelReduceTag())
                   : policy.team_size_recommended(functor, reducer..., Kokkos::ParallelReduceTag());
  };
#if KOKKOS_VERSION >= 40100
  return ask(wrapped_reducer<Policy>(functor, result));
#else
  if constexpr (Kokkos::is_reducer<Result>::value) {
    return ask(result);
  } else {
    return ask();
  }
#endif
}

}  // namespace teamtune::detail
