#pragma once

// How our own launches get past the instrumentation, which takes over those of Kokkos's three policies.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>

namespace teamtune::detail {

#ifdef TEAMTUNE_INSTRUMENTED
/// To the instrumentation, this is none of those policies. Kokkos runs the very kernel that it has for `Policy`.
template <class Policy>
struct Direct : Policy {
  explicit Direct(Policy policy) : Policy(std::move(policy)) {}
};

template <class Policy>
Direct<std::decay_t<Policy>> direct(Policy&& policy) {
  return Direct<std::decay_t<Policy>>(std::forward<Policy>(policy));
}
#else
template <class Policy>
const Policy& direct(const Policy& policy) {
  return policy;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the caller's expression
}
#endif

}  // namespace teamtune::detail

#ifdef TEAMTUNE_INSTRUMENTED
namespace Kokkos::Impl {

template <class Functor, class Policy, class Space>
class ParallelFor<Functor, teamtune::detail::Direct<Policy>, Space> : public ParallelFor<Functor, Policy, Space> {
 public:
  using ParallelFor<Functor, Policy, Space>::ParallelFor;
};

#if KOKKOS_VERSION >= 40100
template <class Functor, class Policy, class Space>
class ParallelReduce<Functor, teamtune::detail::Direct<Policy>, Space> : public ParallelReduce<Functor, Policy, Space> {
 public:
  using ParallelReduce<Functor, Policy, Space>::ParallelReduce;
};

// The reducer's type, and so the name of a kernel without a label, has the policy's in it.
template <class Pattern, class Policy, class Functor, class Value>
struct FunctorAnalysis<Pattern, teamtune::detail::Direct<Policy>, Functor, Value>
    : FunctorAnalysis<Pattern, Policy, Functor, Value> {};
#else
template <class Functor, class Policy, class Reducer, class Space>
class ParallelReduce<Functor, teamtune::detail::Direct<Policy>, Reducer, Space>
    : public ParallelReduce<Functor, Policy, Reducer, Space> {
 public:
  using ParallelReduce<Functor, Policy, Reducer, Space>::ParallelReduce;
};
#endif

}  // namespace Kokkos::Impl
#endif
