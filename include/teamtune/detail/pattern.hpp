#pragma once

#include <string>
#include <teamtune/detail/kokkos_backend.hpp>
#include <teamtune/kokkos.hpp>
#include <type_traits>
#include <typeinfo>

namespace teamtune::detail {

/// Stands for the result of a `parallel_for`.
struct NoResult {};
/// Stands for several results or none, with which Kokkos cannot be asked about a reduction's kernel.
struct OtherResults {};

/// The threads that a GPU block of any kernel can have, however many registers it takes.
inline constexpr int threads_for_any_kernel = 256;

template <class Policy>
constexpr void require_default_space() {
  static_assert(std::is_same_v<typename Policy::execution_space, ExecutionSpace>,
                "teamtune tunes the default execution space");
}

template <class Result>
constexpr void require_verifiable() {
  static_assert(Kokkos::is_view<Result>::value || Kokkos::is_reducer<Result>::value,
                "the result must be a View or a reducer, so that it can be verified");
}

template <class Policy, class Functor, class Result>
void launch_pattern(const std::string& label, const Policy& policy, const Functor& functor,
                    [[maybe_unused]] const Result& result) {
  if constexpr (std::is_same_v<Result, NoResult>) {
    Kokkos::parallel_for(label, policy, functor);
  } else {
    Kokkos::parallel_reduce(label, policy, functor, result);
  }
}

/// The mangled name of a pointer to the policy's work tag; null when it has none.
template <class Policy>
const char* tag_of() {
  return std::is_void_v<typename Policy::work_tag> ? nullptr : typeid(typename Policy::work_tag*).name();
}

}  // namespace teamtune::detail
