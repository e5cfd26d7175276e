#pragma once

#include <cstdint>
#include <teamtune/kokkos.hpp>
#include <type_traits>

namespace teamtune {

/// Well-mixed bits from a counter (the SplitMix64 finaliser), the same on every back end.
KOKKOS_INLINE_FUNCTION std::uint64_t mix_bits(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// A number in [0, 1) from the high bits.
KOKKOS_INLINE_FUNCTION double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11U) * 0x1p-53; }

namespace detail {

template <class Scalar>
struct FillRandom {
  Scalar* data;
  std::uint64_t stream;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const double unit = unit_interval(mix_bits(stream + i));
    data[i] = static_cast<Scalar>(std::is_integral_v<Scalar> ? 100 * unit : (2 * unit) - 1);
  }
};

template <class View>
void fill_random(const View& view, std::uint64_t seed) {
  using Range = Kokkos::RangePolicy<typename View::execution_space, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for("teamtune::random", Range(0, view.span()),
                       FillRandom<typename View::value_type>{view.data(), mix_bits(seed)});
  Kokkos::fence();
}

}  // namespace detail
}  // namespace teamtune
