#pragma once

// What the walks of CPUs and GPUs share: how they call the user's functor, and how they stand in for it in a reduction.

#include <teamtune/detail/body.hpp>
#include <teamtune/detail/cells.hpp>
#include <type_traits>

namespace teamtune::detail {

/// As Kokkos does, it passes the indices as variables, which a generic functor may take as `auto&`.
template <class Tag, class Functor, class... Arguments>
KOKKOS_FORCEINLINE_FUNCTION void call_with_tag(const Functor& functor, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Tag>) {
    functor(arguments...);
  } else {
    functor(Tag(), arguments...);
  }
}

/// A copy of a reduction's running value can stay in a register, where Kokkos's own is in memory.
template <class... Values>
inline constexpr bool is_kept_in_registers = false;
template <class Value>
inline constexpr bool is_kept_in_registers<Value&> = std::is_arithmetic_v<Value>;

struct ReductionMembers {
  int init, join, final, value_type;
};
template <class Functor>
struct BesideReductionMembers : Functor, ReductionMembers {};

/// A name that both bases have is ambiguous.
template <class Functor, class = void>
inline constexpr bool lacks_reduction_members = false;
template <class Functor>
inline constexpr bool lacks_reduction_members<
    Functor,
    std::void_t<decltype(&BesideReductionMembers<Functor>::init), decltype(&BesideReductionMembers<Functor>::join),
                decltype(&BesideReductionMembers<Functor>::final),
                decltype(&BesideReductionMembers<Functor>::value_type)>> = true;

template <class Functor>
constexpr bool has_reduction_members() {
#ifdef __NVCC__
  if constexpr (__nv_is_extended_device_lambda_closure_type(Functor) ||
                __nv_is_extended_host_device_lambda_closure_type(Functor)) {
    return false;
  } else
#endif
    return !lacks_reduction_members<Functor>;
}

/// Kokkos cannot tell the type of a walk's result from its call operator, which is a template.
template <class Functor, class Result, class = void>
struct StatedValue {
  using value_type =
      std::remove_cv_t<typename Kokkos::Impl::ParallelReduceReturnValue<void, Result, Functor>::value_type>;
};
template <class Functor, class Result>
struct StatedValue<Functor, Result, std::void_t<typename Functor::value_type>> {};
template <class Functor>
struct StatedValue<Functor, OtherResults, std::enable_if_t<!has_reduction_members<Functor>()>> {};

/// The base of a walk that reduces. It has the functor's `init`, `join` and `final`, if that has any.
template <class Functor, class Result, bool Inherits = has_reduction_members<Functor>()>
struct Reducing : StatedValue<Functor, Result> {
  explicit Reducing(const Functor& functor) : held(functor) {}
  KOKKOS_FORCEINLINE_FUNCTION const Functor& walked() const { return held; }

  std::conditional_t<on_gpu, Functor, const Functor&> held;
};
template <class Functor, class Result>
struct Reducing<Functor, Result, true> : Functor, StatedValue<Functor, Result> {
  explicit Reducing(const Functor& functor) : Functor(functor) {}
  KOKKOS_FORCEINLINE_FUNCTION const Functor& walked() const { return *this; }
};

/// Runs `loop` for each index of a RangePolicy, with the functor and any running values.
template <class Tag, class Base, class Loop>
struct WalkKernel : Base {
  template <class Functor>
  WalkKernel(const Functor& functor, const Loop& given) : Base{functor}, loop(given) {}

  Loop loop;

  template <class Index, class... Values, std::enable_if_t<std::is_integral_v<Index>, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index index, Values&&... values) const {
    loop(this->walked(), index, values...);
  }
  template <class SameTag, class Index, class... Values, std::enable_if_t<std::is_same_v<SameTag, Tag>, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(SameTag /*tag*/, Index index, Values&&... values) const {
    loop(this->walked(), index, values...);
  }
};

/// A policy with these traits and work tag. It is by the tag that Kokkos finds a functor's `init`, `join` and `final`.
template <template <class...> class Policy, class Tag, class... Traits>
struct Tagged {
  using type = Policy<ExecutionSpace, Traits..., Tag>;
};
template <template <class...> class Policy, class... Traits>
struct Tagged<Policy, void, Traits...> {
  using type = Policy<ExecutionSpace, Traits...>;
};

}  // namespace teamtune::detail
