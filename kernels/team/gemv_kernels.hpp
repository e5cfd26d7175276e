#pragma once

// y = A x, in the ways that a matrix can be dealt out to teams, threads and vector lanes.

#include "team/gemv.hpp"
#include "team/lanes.hpp"

namespace teamtune::kernels {

/// The default: a team to each row, and nothing else. It stands apart so that none of the options below costs it
/// a register.
template <class Scalar, class Layout>
struct PlainGemv : GemvData<Scalar, Layout> {
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int row = team.league_rank();
    Scalar dot = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, this->x.extent_int(0)),
        [&](int j, Scalar& sum) { sum += this->a(row, j) * this->x(j); }, dot);
    Kokkos::single(Kokkos::PerTeam(team), [&] { this->y(row) = dot; });
  }
};

/// A team shares each row. Suits long rows.
struct TeamPerRow {};
/// A thread's vector lanes share each row. Suits many short rows.
struct ThreadPerRow {};
/// What tutorials teach: a team's threads share each row, around a vector loop that has nothing to do.
struct Nested {};

/// Takes `Rows` rows at once, so that each element of x is loaded once for them all, and loads `Width` elements at
/// once.
template <class Scalar, class Layout, int Lanes, int Rows, int Width, bool Staged>
struct Gemv : GemvData<Scalar, Layout> {
  using RowSums = Sums<Scalar, Rows>;
  struct alignas(Width * sizeof(Scalar)) Pack {
    Kokkos::Array<Scalar, Width> of;
  };

  int vector_length;
  int scratch_level;
  /// How many elements of x are staged at a time.
  int tile;
  /// How many teams share a row's columns. Few, long rows would otherwise leave most of a GPU idle.
  int split;
  /// How many columns each of those teams has.
  int stretch;

  KOKKOS_FUNCTION void operator()(TeamPerRow /*form*/, const Member& team) const {
    const int row = place_down(team) * Rows;
    const auto range = [&](int count) { return Kokkos::TeamVectorRange(team, count); };
    const RowSums sums = over_x(team, [&](const Scalar* x, int first, int count) {
      return dot(range, team.team_size() * vector_length, row, x, first, count);
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { store(row, sums); });
  }

  KOKKOS_FUNCTION void operator()(ThreadPerRow /*form*/, const Member& team) const {
    // Threads past the last row stay, because the whole team must reach the barriers in over_x.
    const int row = ((place_down(team) * team.team_size()) + team.team_rank()) * Rows;
    const auto range = [&](int count) { return Kokkos::ThreadVectorRange(team, count); };
    const RowSums sums = over_x(team, [&](const Scalar* x, int first, int count) {
      return dot(range, vector_length, row, x, first, row < this->a.extent_int(0) ? count : 0);
    });
    Kokkos::single(Kokkos::PerThread(team), [&] { store(row, sums); });
  }

  KOKKOS_FUNCTION void operator()(Nested /*form*/, const Member& team) const {
    const int row = place_down(team);
    const RowSums sums = over_x(team, [&](const Scalar* x, int first, int count) {
      RowSums part;
      const auto column = [&](int j, Scalar& outer) {
        Scalar inner = 0;
        Kokkos::parallel_reduce(
            Kokkos::ThreadVectorRange(team, 1), [&](int, Scalar& sum) { sum += this->a(row, first + j) * x[j]; },
            inner);
        outer += inner;
      };
      Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, count), column, part.of[0]);
      return part;
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { store(row, sums); });
  }

  KOKKOS_FUNCTION int place_down(const Member& team) const {
    return split == 1 ? team.league_rank() : team.league_rank() / split;
  }

  /// Adds up part(x, first, count) over the team's stretch of x: where it lies, or tile by tile from scratch.
  template <class Part>
  KOKKOS_FORCEINLINE_FUNCTION RowSums over_x(const Member& team, const Part& part) const {
    const int begin = (team.league_rank() - (place_down(team) * split)) * stretch;
    const int end = smaller(begin + stretch, this->x.extent_int(0));
    if (!Staged) return part(this->x.data() + begin, begin, end - begin);

    const ScratchView<Scalar*> staged(team.team_scratch(scratch_level), tile);
    RowSums sums;
    for (int first = begin; first < end; first += tile) {
      const int count = smaller(tile, end - first);
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count), [&](int j) { staged(j) = this->x(first + j); });
      team.team_barrier();
      sums += part(staged.data(), first, count);
      team.team_barrier();
    }
    leave_scratch(scratch_level);
    return sums;
  }

  template <class Range>
  KOKKOS_FORCEINLINE_FUNCTION RowSums dot(const Range& range, int workers, int row, const Scalar* x, int first,
                                          int count) const {
    // Rows past the end repeat the last one, which keeps a test out of the inner loop.
    Kokkos::Array<const Scalar*, Rows> start{};
    for (int k = 0; k < Rows; ++k) start[k] = &this->a(smaller(row + k, this->a.extent_int(0) - 1), first);
    const std::int64_t step = std::is_same_v<Layout, Kokkos::LayoutRight> ? 1 : this->a.stride(1);
    return reduce_in_lanes<Lanes, Rows, Scalar>(range, workers, count / Width, [&](int k, int j) {
      if constexpr (Width == 1) {
        return start[k][j * step] * x[j];
      } else {
        const Pack from_a = reinterpret_cast<const Pack*>(start[k])[j];
        const Pack from_x = reinterpret_cast<const Pack*>(x)[j];
        Scalar sum = from_a.of[0] * from_x.of[0];
        for (int i = 1; i < Width; ++i) sum += from_a.of[i] * from_x.of[i];
        return sum;
      }
    });
  }

  KOKKOS_FUNCTION void store(int row, const RowSums& sums) const {
    for (int k = 0; k < Rows; ++k) {
      if (row + k >= this->y.extent_int(0)) return;
      if (split == 1) {
        this->y(row + k) = sums.of[k];
      } else {
        Kokkos::atomic_add(&this->y(row + k), sums.of[k]);
      }
    }
  }
};

/// For a column-major matrix: a team takes a panel and walks down its columns, where memory is contiguous.
/// Panels side by side add into the same rows, so y must then start at zero.
template <class Scalar, class Layout>
struct GemvPanel : GemvData<Scalar, Layout> {
  static constexpr int height = on_gpu ? 256 : 2048;
  int width;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int panels_down = pieces(this->a.extent_int(0), height);
    const int top = team.league_rank() % panels_down * height;
    const int left = team.league_rank() / panels_down * width;
    const int rows = smaller(height, this->a.extent_int(0) - top);
    const int right = left + smaller(width, this->a.extent_int(1) - left);
    // A GPU lane sums its own row, beside its neighbours'. A CPU thread needs a run of rows to fill its SIMD registers.
    constexpr int run = on_gpu ? 1 : height;
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, pieces(rows, run)), [&](int piece) {
      const int first = top + (piece * run);
      const int count = on_gpu ? 1 : smaller(run, top + rows - first);
      Kokkos::Array<Scalar, run> sums{};
      int j = left;
      if constexpr (!on_gpu) {
        for (; j + 8 <= right; j += 8) add_columns<8>(sums.data(), first, count, j);
      }
      for (; j < right; ++j) add_columns<1>(sums.data(), first, count, j);
      if (is_alone()) {
        for (int i = 0; i < count; ++i) this->y(first + i) = sums[i];
      } else {
        for (int i = 0; i < count; ++i) Kokkos::atomic_add(&this->y(first + i), sums[i]);
      }
    });
  }

  KOKKOS_FUNCTION bool is_alone() const { return width >= this->a.extent_int(1); }

  /// Several columns at once keep several streams from memory going, and pass through the sums only once.
  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void add_columns(Scalar* sums, int first, int count, int j) const {
    TEAMTUNE_SIMD
    for (int i = 0; i < count; ++i) {
      Scalar sum = sums[i];
      for (int k = 0; k < Columns; ++k) sum += this->a(first + i, j + k) * this->x(j + k);
      sums[i] = sum;
    }
  }
};

}  // namespace teamtune::kernels
