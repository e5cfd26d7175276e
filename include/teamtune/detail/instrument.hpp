#pragma once

// Makes sites of the launches that instrument/Kokkos_Core.hpp takes over.

#include <teamtune/detail/instrument_ahead.hpp>
#include <teamtune/detail/site_call.hpp>

namespace teamtune::detail {

/// Kokkos's own kernels fill, copy and sort. Each deep_copy compiles several, of which few ever run.
template <class Functor>
constexpr bool belongs_to_kokkos() {
  const char* name = __PRETTY_FUNCTION__;
  while (*name != '=') ++name;
  for (const char* start = "= Kokkos::"; *start != '\0'; ++start, ++name) {
    if (*name != *start) return false;
  }
  return true;
}

template <class Functor>
inline constexpr bool is_the_programs = std::is_class_v<Functor> && !belongs_to_kokkos<Functor>();
template <class Functor, class... Rest>
inline constexpr bool is_the_programs<Kokkos::Impl::CombinedReductionFunctorWrapper<Functor, Rest...>> =
    is_the_programs<Functor>;

template <class Functor>
struct InstrumentedLoop : Body<false, const Functor&> {
  static constexpr Place place = Place::instrumented;
};

/// It stands where all of Kokkos's overloads meet, with their results in one, and before their fence.
template <class Functor, class Result>
struct InstrumentedReduction : Body<true, const Functor&, Result&> {
  static constexpr Place place = Place::instrumented;

  template <class Policy, class SomeFunctor>
  [[gnu::noinline]] void launch(const std::string& label, const Policy& policy, const SomeFunctor& kernel) const {
    Kokkos::Impl::ParallelReduceAdaptor<Direct<Policy>, SomeFunctor, Result>::execute(label, direct(policy), kernel,
                                                                                      std::get<0>(this->results));
  }
};

template <class Given, class SomeBody>
void launch_instrumented(const std::string& label, const Given& given, const SomeBody& body) {
  if constexpr (is_the_programs<typename SomeBody::Functor>) {
    call_site(label, given, body);
  } else {
    body.launch(label, given, body.given);
  }
}

template <class Given, class Functor>
void instrumented_for(const std::string& label, const Given& given, const Functor& functor) {
  if constexpr (std::is_integral_v<Given>) {
    // The very policy that Kokkos makes of a count.
    using Space = typename Kokkos::Impl::FunctorPolicyExecutionSpace<Functor, void>::execution_space;
    instrumented_for(label, Kokkos::RangePolicy<Space>(0, given), functor);
  } else {
    launch_instrumented(label, given, InstrumentedLoop<Functor>{{functor, {}}});
  }
}

template <class Policy, class Functor, class Result>
struct ReductionHook {
  static void execute(const std::string& label, const Policy& policy, const Functor& functor, Result& result) {
    launch_instrumented(label, policy, InstrumentedReduction<Functor, Result>{{functor, std::tie(result)}});
  }
};

}  // namespace teamtune::detail

// No overload of ours could take the place of those that reduce over a count, but they all come here.
namespace Kokkos::Impl {

template <class... Traits, class Functor, class Result>
struct ParallelReduceAdaptor<RangePolicy<Traits...>, Functor, Result>
    : teamtune::detail::ReductionHook<RangePolicy<Traits...>, Functor, Result> {};

template <class... Traits, class Functor, class Result>
struct ParallelReduceAdaptor<MDRangePolicy<Traits...>, Functor, Result>
    : teamtune::detail::ReductionHook<MDRangePolicy<Traits...>, Functor, Result> {};

template <class... Traits, class Functor, class Result>
struct ParallelReduceAdaptor<TeamPolicy<Traits...>, Functor, Result>
    : teamtune::detail::ReductionHook<TeamPolicy<Traits...>, Functor, Result> {};

}  // namespace Kokkos::Impl
