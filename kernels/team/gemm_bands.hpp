#pragma once

// A band of rows of a small matrix product, in the tiles that suit a CPU's SIMD registers.

#include "team/lanes.hpp"

namespace teamtune::kernels {

/// product = left right, all of order `n` and row-major.
struct GemmOperands {
  const double* left;
  int left_stride;
  const double* right;
  double* product;
  int n;
  /// The three matrices of the product that comes next.
  Kokkos::Array<const double*, 3> next;
};

/// Keeps Rows x Width sums in registers. Rows that hang over the edge repeat the last one.
template <int Rows, int Width>
KOKKOS_FORCEINLINE_FUNCTION void multiply_solid_tile(const GemmOperands& m, int top, int first) {
  Kokkos::Array<const double*, Rows> left{};
  for (int i = 0; i < Rows; ++i) left[i] = m.left + (smaller(top + i, m.n - 1) * m.left_stride);
  Kokkos::Array<Kokkos::Array<double, Width>, Rows> sums{};
  const int band = smaller(top, m.n - smaller(Rows, m.n)) * m.n;
  for (int k = 0; k < m.n; ++k) {
    // Memory would otherwise stand idle once the first band has read all of `right`.
    if constexpr (Rows == 4) {
      for (int i = 0; i < 3; ++i) TEAMTUNE_PREFETCH(m.next[i] + band + (k * Rows), 1);
    }
    const double* right = m.right + (k * m.n) + first;
    for (int i = 0; i < Rows; ++i) {
      const double factor = left[i][k];
      TEAMTUNE_SIMD_OF(Width < 8 ? Width : 8)
      for (int j = 0; j < Width; ++j) sums[i][j] += factor * right[j];
    }
  }
  for (int i = 0; i < Rows; ++i) {
    double* product = m.product + (smaller(top + i, m.n - 1) * m.n) + first;
    TEAMTUNE_SIMD_OF(Width < 8 ? Width : 8)
    for (int j = 0; j < Width; ++j) product[j] = sums[i][j];
  }
}

/// Covers the columns from `first` on. What whole tiles leave over goes to the narrowest tile that spans it, which
/// moves left to fit and so computes some columns twice.
template <int Rows, int Width>
KOKKOS_FORCEINLINE_FUNCTION void multiply_band(const GemmOperands& m, int top, int first = 0) {
  for (; m.n >= Width && 2 * (m.n - first) > Width; first += Width)
    multiply_solid_tile<Rows, Width>(m, top, smaller(first, m.n - Width));
  if constexpr (Width > 1) {
    if (first < m.n) multiply_band<Rows, Width / 2>(m, top, first);
  }
}

}  // namespace teamtune::kernels
