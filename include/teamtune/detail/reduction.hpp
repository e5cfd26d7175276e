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
#endif

/// Calls `ask` with the arguments that a TeamPolicy's questions about team size take for this reduction.
template <class Policy, class Functor, class Result, class Ask>
int ask_about_reduction(const Functor& functor, [[maybe_unused]] const Result& result, const Ask& ask) {
#if KOKKOS_VERSION >= 40100
  return ask(functor, wrapped_reducer<Policy>(functor, result), Kokkos::ParallelReduceTag());
#else
  if constexpr (Kokkos::is_reducer<Result>::value) {
    return ask(functor, result, Kokkos::ParallelReduceTag());
  } else {
    return ask(functor, Kokkos::ParallelReduceTag());
  }
#endif
}

}  // namespace teamtune::detail
