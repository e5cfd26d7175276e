#pragma once

// The cells of a RangePolicy or MDRangePolicy, and how a walk deals them out. This needs no Kokkos to compile.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <teamtune/detail/shapes.hpp>
#include <utility>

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

inline std::int64_t divided_up(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

inline std::int64_t step_of(const Cells& cells, const Walk& walk) {
  return walk.form == Walk::Form::rows ? cells.extent[0] : walk.block;
}

/// From the policy's own order. False when there are none, or too many for this walk, which must then not run.
/// A GPU's reduction may get more items a thread.
[[gnu::noinline]] inline bool order_cells(Cells& cells, Walk& walk, bool for_gpu, bool is_reduction) {
  constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
  for (int i = 0, last = cells.rank - 1; !walk.is_left && i < last; ++i, --last) {
    std::swap(cells.lower[i], cells.lower[last]);
    std::swap(cells.extent[i], cells.extent[last]);
  }
  // This leaves room to round up to a whole piece.
  constexpr std::int64_t most_cells = std::int64_t{1} << 56U;
  std::int64_t count = 1;
  for (int i = 0; i < cells.rank; ++i) {
    if (cells.extent[i] <= 0 || __builtin_mul_overflow(count, cells.extent[i], &count) || count > most_cells)
      return false;
  }
  cells.first = walk.parts == 1 ? 0 : count * walk.part / walk.parts;
  cells.end = walk.parts == 1 ? count : count * (walk.part + 1) / walk.parts;
  // A CPU counts along a row in an int, which compilers vectorise best. A GPU numbers all cells in 32 bits.
  if (!for_gpu) return cells.lower[0] >= -largest_int && cells.lower[0] <= largest_int - cells.extent[0];
  if (count > largest_int) return false;
  // One block joins the values of all.
  constexpr std::int64_t most_blocks = 16384;
  if (is_reduction) walk.items = std::max(walk.items, static_cast<int>(divided_up(count, most_blocks * walk.block)));
  constexpr std::int64_t spare_threads = 1024;
  return count + ((step_of(cells, walk) + spare_threads) * std::max(1, walk.items)) <= largest_int;
}

/// On a CPU, each worker takes pieces of so many cells in a row.
[[gnu::noinline]] inline std::int64_t piece_length(const Cells& cells, const Walk& walk, int workers) {
  const std::int64_t unit = walk.form == Walk::Form::rows ? cells.extent[0] : 1;
  const std::int64_t units = std::max<std::int64_t>(1, divided_up(cells.end - cells.first, unit));
  return unit * (walk.items > 0 ? std::min<std::int64_t>(walk.items, units) : divided_up(units, workers));
}

/// Divides numbers under 2^31 with a multiplication, which takes a GPU a tenth of the time.
struct Divisor {
  std::uint32_t value = 1;
  std::uint32_t factor = 1;
  std::uint32_t shift = 0;
};

// After Granlund and Montgomery, "Division by invariant integers using multiplication", 1994.
[[gnu::noinline]] inline Divisor divisor_of(std::int64_t value) {
  const auto divisor = static_cast<std::uint64_t>(value);
  const auto shift = static_cast<std::uint32_t>(divisor > 1 ? 64 - __builtin_clzll(divisor - 1) : 0);
  return {static_cast<std::uint32_t>(divisor),
          static_cast<std::uint32_t>(((((std::uint64_t{1} << shift) - divisor) << 32U) / divisor) + 1), shift};
}

/// On a GPU, a thread takes `items` cells that are `step` apart, so that neighbouring threads have neighbouring cells.
struct Strides {
  Divisor step;
  std::uint32_t items;
  std::uint32_t threads;
};

[[gnu::noinline]] inline Strides strides_of(const Cells& cells, const Walk& walk) {
  const std::int64_t step = step_of(cells, walk);
  const std::int64_t items = std::max(1, walk.items);
  const std::int64_t count = cells.end - cells.first;
  const std::int64_t groups = count / (step * items);
  return {divisor_of(step), static_cast<std::uint32_t>(items),
          static_cast<std::uint32_t>((groups * step) + std::min(step, count - (groups * step * items)))};
}

}  // namespace teamtune::detail
