#pragma once

// The cells of a RangePolicy or MDRangePolicy, and how a walk deals them out. This needs no Kokkos to compile.

#include <cstdint>
#include <teamtune/detail/shapes.hpp>

namespace teamtune::detail {

/// Their dimensions are in the order of a walk: the one along a row comes first.
struct Cells {
  int rank = 1;
  PerDimension lower{};
  PerDimension extent{};
  /// The numbers of those that the walk covers.
  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// From the policy's own order. False when there are none, or too many for this walk, which must then not run.
/// A GPU's reduction may get more items a thread.
bool order_cells(Cells& cells, Walk& walk, bool for_gpu, bool is_reduction);

/// On a CPU, each worker takes pieces of so many cells in a row.
std::int64_t piece_length(const Cells& cells, const Walk& walk, int workers);

/// Divides numbers under 2^31 with a multiplication, which takes a GPU a tenth of the time.
struct Divisor {
  std::uint32_t value = 1;
  std::uint32_t factor = 1;
  std::uint32_t shift = 0;
};
Divisor divisor_of(std::int64_t value);

/// On a GPU, a thread takes `items` cells that are `step` apart, so that neighbouring threads have neighbouring cells.
struct Strides {
  Divisor step;
  std::uint32_t items;
  std::uint32_t threads;
};
Strides strides_of(const Cells& cells, const Walk& walk);

}  // namespace teamtune::detail
