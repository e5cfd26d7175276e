#pragma once

// Which shapes suit a RangePolicy or an MDRangePolicy. Tuning, tables and standalone exports all ask here.
// An export has a copy, so this is C++17 and needs no library.

#include <algorithm>
#include <cmath>
#include <limits>
#include <teamtune/detail/backend.hpp>
#include <teamtune/detail/cells.hpp>

#include "launch/refuse.hpp"

namespace teamtune::detail {

/// A RangePolicy or MDRangePolicy, as far as a walk cares.
struct Walked {
  Cells cells;
  bool is_left;
  bool is_reduction;
  Forms forms;
  /// From `tag_of`.
  const char* tag = nullptr;
};

TEAMTUNE_RARE inline Walked walked_by(const Span& span) {
  return {{1, {span.begin}, {span.end - span.begin}}, true, span.is_reduction, span.forms, span.tag};
}

TEAMTUNE_RARE inline Walked walked_by(const Box& box) {
  Cells cells{box.rank, box.lower};
  for (int i = 0; i < box.rank; ++i) cells.extent[i] = box.extent(i);
  return {cells, box.inner_is_left || box.rank == 1, box.is_reduction, box.forms, box.tag};
}

/// For a CPU's work that is dealt out in so many chunks or tiles, where the caller's policy has `own_pieces`.
TEAMTUNE_RARE inline bool has_too_few_pieces(double pieces, double own_pieces, const Backend& backend) {
  // With this many, the threads that get one piece less wait for a 16th of the time.
  constexpr double pieces_a_thread = 16;
  return backend.is_host() && backend.concurrency > 1 &&
         pieces < std::min(own_pieces, pieces_a_thread * backend.concurrency);
}

/// For a size or a number of threads that it was not tuned on: with no more items a thread than keeps all busy.
TEAMTUNE_RARE inline Walk fitted(Walk walk, const Walked& walked, const Backend& backend) {
  double count = 1;
  for (int i = 0; i < walked.cells.rank; ++i) count *= static_cast<double>(walked.cells.extent[i]);
  if (!backend.is_host()) {
    // A reduction does best with fewer threads than a GPU holds.
    walk.items = static_cast<int>(std::clamp<double>(2 * count / backend.concurrency, 1, walk.items));
    return walk;
  }
  const auto row = static_cast<double>(walked.cells.extent[walk.is_left ? 0 : walked.cells.rank - 1]);
  const double units = walk.form == Walk::Form::rows ? count / row : count;
  if (!has_too_few_pieces(units / std::max(1, walk.items), count, backend)) return walk;
  return {walk.form == Walk::Form::simd ? walk.form : Walk::Form::flat, walk.is_left};
}

/// An instrumented kernel is not compiled for the other schedule, nor for other bounds. Its walk has both. Throws Skip.
TEAMTUNE_RARE inline bool needs_walk(const RangeShape& shape, const Span& span, const Backend& backend) {
  if (span.forms.has_every_range) return false;
  if (backend.heeds_launch_bounds() && (shape.bounds != span.own.bounds || shape.occupancy != span.own.occupancy))
    refuse("an instrumented kernel has other launch bounds only with launch_form=flat, and no other occupancy");
  if (!backend.is_host() || shape.is_dynamic == span.own.is_dynamic) return false;
  if (!span.forms.has_walk) refuse("the kernel is not compiled for another schedule");
  return true;
}

/// The walk that deals out a range as this shape does.
TEAMTUNE_RARE inline Walk walk_like(const RangeShape& shape, const Span& span) {
  const int items = shape.chunk_size > 0 || !shape.is_dynamic ? shape.chunk_size : span.automatic_chunk_size;
  return {Walk::Form::flat, true, items, shape.is_dynamic};
}

/// Whether the shape leaves a CPU's threads without work that the user's own policy gives some.
TEAMTUNE_RARE inline bool idles_threads(const RangeShape& shape, const Span& span, const Backend& backend) {
  const auto chunks = [&](int size) {
    return std::ceil(static_cast<double>(span.end - span.begin) / (size > 0 ? size : span.automatic_chunk_size));
  };
  return has_too_few_pieces(chunks(shape.chunk_size), chunks(span.own.chunk_size), backend);
}

TEAMTUNE_RARE inline double count_tiles(const PerDimension& tile, const Box& box) {
  double tiles = 1;
  for (int i = 0; i < box.rank; ++i)
    tiles *= std::ceil(static_cast<double>(box.extent(i)) / static_cast<double>(tile[i]));
  return tiles;
}

TEAMTUNE_RARE inline bool idles_threads(const PerDimension& tile, const Box& box, const Backend& backend) {
  return has_too_few_pieces(count_tiles(tile, box), count_tiles(box.own_tile, box), backend);
}

/// On a GPU a tile is a block of threads.
TEAMTUNE_RARE inline void check_block(const PerDimension& tile, double cells, const Box& box, const Backend& backend) {
  int most = std::min(box.block_threads_max, backend.team_threads_max);
  // Kokkos rounds a reduction's block up to a power of two, and joins the results of up to 512 threads.
  if (box.is_reduction && most > 0) most = 1 << (31 - __builtin_clz(std::min(most, 512)));
  if (cells > most)
    refuse("a tile of %.0f is over the %d threads that %s allows this kernel", cells, most, backend.name.c_str());

  // A reduction's block is flat. Otherwise Kokkos cuts one that is too deep, and leaves part of each tile undone.
  if (box.is_reduction || box.rank <= 2) return;
  const auto check_depth = [&](int first) {
    const bool has_two = box.rank == max_rank;
    if (tile[first] * (has_two ? tile[first + 1] : 1) <= backend.block_depth_max) return;
    std::array<char, 32> second{};
    if (has_two) std::snprintf(second.data(), second.size(), " times tile_%d", first + 1);
    refuse("tile_%d%s is over %d, the most that a %s block takes in its last dimension", first, second.data(),
           backend.block_depth_max, backend.name.c_str());
  };
  if (box.starts_in_depth) check_depth(0);
  if (box.ends_in_depth) check_depth(std::min(box.rank, max_rank - 1) - 1);
}

/// The tile that this kernel gets, with Kokkos's own size for each zero. Throws Skip.
TEAMTUNE_RARE inline PerDimension legal_tile(PerDimension tile, const Box& box, const Backend& backend) {
  double cells = 1;
  for (int i = 0; i < box.rank; ++i) {
    if (tile[i] == 0) tile[i] = box.automatic_tile[i];
    // What hangs over the edge is idle threads on a GPU, but nothing at all on a CPU.
    if (backend.is_host()) tile[i] = std::min(tile[i], std::max<std::int64_t>(1, box.extent(i)));
    if (backend.is_host() && tile_overruns(tile[i], box.lower[i], box.upper[i]))
      refuse("Kokkos would run the last tile past the upper bound of dimension %d", i);
    cells *= static_cast<double>(tile[i]);
  }
  if (!backend.is_host()) check_block(tile, cells, box, backend);
  if (std::max(cells, count_tiles(tile, box)) > std::numeric_limits<int>::max())
    refuse("Kokkos may count tiles, and their cells, in an int");
  return tile;
}

}  // namespace teamtune::detail
