#pragma once

// Sums with independent accumulators. One accumulator is a chain in which each addition waits for the last, and a
// compiler may not reorder it. Several become SIMD on a CPU, and keep more loads in flight on a GPU.

#include <teamtune/kokkos.hpp>

#include "team/hints.hpp"

namespace teamtune::kernels {

/// Several sums that Kokkos reduces as one value.
template <class Scalar, int Count>
struct Sums {
  Kokkos::Array<Scalar, Count> of{};

  KOKKOS_FUNCTION Sums& operator+=(const Sums& other) {
    for (int k = 0; k < Count; ++k) of[k] += other.of[k];
    return *this;
  }
};

/// One worker's part of the sums of term(k, j) over j in [0, n), for each k below Count.
template <int Lanes, int Count, class Scalar, class Term>
KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, Count> partial_sums(int n, int worker, int workers, const Term& term) {
  // GPU workers interleave, so that their loads coalesce. CPU workers each stream through one stretch.
  const int stride = on_gpu ? workers : 1;
  const int share = on_gpu || workers == 1 ? n : pieces(n, workers);
  int j = on_gpu ? worker : worker * share;
  const int end = on_gpu ? n : smaller(n, j + share);

  Kokkos::Array<Kokkos::Array<Scalar, Lanes>, Count> lanes{};
  for (; j + ((Lanes - 1) * stride) < end; j += Lanes * stride) {
    for (int k = 0; k < Count; ++k) {
      TEAMTUNE_SIMD
      for (int lane = 0; lane < Lanes; ++lane) lanes[k][lane] += term(k, j + (lane * stride));
    }
  }
  Sums<Scalar, Count> sums;
  for (int k = 0; k < Count; ++k) {
    for (int width = Lanes / 2; width > 0; width /= 2) {
      for (int lane = 0; lane < width; ++lane) lanes[k][lane] += lanes[k][lane + width];
    }
    sums.of[k] = lanes[k][0];
  }
  for (; j < end; j += stride) {
    for (int k = 0; k < Count; ++k) sums.of[k] += term(k, j);
  }
  return sums;
}

/// The sums of term(k, j) over j in [0, n), shared among the `workers` of the nested range that `range(count)` makes.
template <int Lanes, int Count, class Scalar, class Range, class Term>
KOKKOS_FORCEINLINE_FUNCTION Sums<Scalar, Count> reduce_in_lanes(const Range& range, int workers, int n,
                                                                const Term& term) {
  Sums<Scalar, Count> sums;
  if constexpr (Lanes == 1 && Count == 1) {
    // The reduction as anyone would first write it.
    Kokkos::parallel_reduce(range(n), [&](int j, Scalar& sum) { sum += term(0, j); }, sums.of[0]);
  } else if (!on_gpu && workers == 1) {
    sums = partial_sums<Lanes, Count, Scalar>(n, 0, 1, term);
  } else {
    const auto part = [&](int worker, Sums<Scalar, Count>& sum) {
      sum += partial_sums<Lanes, Count, Scalar>(n, worker, workers, term);
    };
    Kokkos::parallel_reduce(range(workers), part, Kokkos::Sum<Sums<Scalar, Count>>(sums));
  }
  return sums;
}

}  // namespace teamtune::kernels

template <class Scalar, int Count>
struct Kokkos::reduction_identity<teamtune::kernels::Sums<Scalar, Count>> {
  KOKKOS_FORCEINLINE_FUNCTION static teamtune::kernels::Sums<Scalar, Count> sum() { return {}; }
};
