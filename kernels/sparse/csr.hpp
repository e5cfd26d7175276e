#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "support/bulk.hpp"

namespace teamtune::kernels {

/// Offsets are ints, with room to round up.
inline constexpr std::int64_t max_nonzeros = 2'000'000'000;

/// A sparse matrix on the host, in compressed rows.
struct Csr {
  int cols = 0;
  /// Row i has the entries from offsets[i] up to offsets[i + 1].
  std::vector<int> offsets{0};
  Bulk<int> columns{};
  Bulk<double> values{};

  int rows() const { return static_cast<int>(offsets.size()) - 1; }
};

/// What spmv needs for a matrix of this size: the matrix twice, and its vectors.
inline double spmv_bytes(double rows, double cols, double nonzeros) {
  return (24 * nonzeros) + (48 * rows) + (8 * cols);
}

}  // namespace teamtune::kernels
