#pragma once

// Overloads of Kokkos::parallel_for that are more specialised than Kokkos's own, and so take their place.

#include <cstddef>
#include <string>
#include <type_traits>

namespace Kokkos {
template <class... Traits>
class RangePolicy;
template <class... Traits>
struct MDRangePolicy;
template <class... Traits>
class TeamPolicy;
}  // namespace Kokkos

namespace teamtune::detail {

template <template <class...> class Policy>
struct IfPolicy {};
template <>
struct IfPolicy<Kokkos::RangePolicy> : std::enable_if<true> {};
template <>
struct IfPolicy<Kokkos::MDRangePolicy> : std::enable_if<true> {};
template <>
struct IfPolicy<Kokkos::TeamPolicy> : std::enable_if<true> {};

/// `given` is a policy or a count.
template <class Given, class Functor>
void instrumented_for(const std::string& label, const Given& given, const Functor& functor);

}  // namespace teamtune::detail

// This is for the version only, and is the one header that every Kokkos lets come first.
#include <Kokkos_Macros.hpp>

namespace Kokkos {

template <template <class...> class Policy, class... Traits, class Functor>
typename teamtune::detail::IfPolicy<Policy>::type parallel_for(const std::string& label,
                                                               const Policy<Traits...>& policy,
                                                               const Functor& functor) {
  teamtune::detail::instrumented_for(label, policy, functor);
}

#if KOKKOS_VERSION >= 50000
// Its label is a template too.
template <class Label, template <class...> class Policy, class... Traits, class Functor,
          class = std::enable_if_t<std::is_constructible_v<std::string, const Label&>>>
typename teamtune::detail::IfPolicy<Policy>::type parallel_for(const Label& label, const Policy<Traits...>& policy,
                                                               const Functor& functor) {
  teamtune::detail::instrumented_for(std::string(label), policy, functor);
}
#endif

#if KOKKOS_VERSION < 30700
// Its label may come last, and it launches a count without forwarding.
template <template <class...> class Policy, class... Traits, class Functor>
typename teamtune::detail::IfPolicy<Policy>::type parallel_for(const Policy<Traits...>& policy, const Functor& functor,
                                                               const std::string& label = "") {
  teamtune::detail::instrumented_for(label, policy, functor);
}

template <class Count, class Functor, std::enable_if_t<std::is_arithmetic_v<Count> || std::is_enum_v<Count>, int> = 0>
void parallel_for(Count count, Functor&& functor, const std::string& label = "") {
  teamtune::detail::instrumented_for(label, static_cast<std::size_t>(count), functor);
}

template <class Functor>
void parallel_for(const std::string& label, const std::size_t& count, const Functor& functor) {
  teamtune::detail::instrumented_for(label, count, functor);
}

#ifdef __cpp_concepts
// Only a constraint can make this one better than Kokkos's.
template <class Functor>
  requires true
void parallel_for(std::size_t count, const Functor& functor, const std::string& label = "") {
  teamtune::detail::instrumented_for(label, count, functor);
}
#endif
#endif

}  // namespace Kokkos
