#pragma once

// y = A x, in the ways that a matrix can be dealt out to teams, threads and vector lanes.

#include "team/batches.hpp"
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
/// once. `Askew` is for rows that do not all start at a multiple of that.
template <class Scalar, class Layout, int Lanes, int Rows, int Width, bool Askew, bool Staged>
struct Gemv : GemvData<Scalar, Layout> {
  using RowSums = Sums<Scalar, Rows>;
  using Piece = Pack<Scalar, Width>;
  using Starts = Kokkos::Array<const Scalar*, Rows>;
  /// The rows of a block are so far apart, which makes them aligned alike.
  static constexpr int row_step = Askew ? Width : 1;
  struct Column {
    Kokkos::Array<Piece, Rows> a;
    Piece x;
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
    const int row = first_row(place_down(team));
    const auto range = [&](int count) { return Kokkos::TeamVectorRange(team, count); };
    const RowSums sums = over_x(team, [&](const Scalar* x, int first, int count) {
      return dot(range, team.team_size() * vector_length, row, x, first, count);
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { store(row, sums); });
  }

  KOKKOS_FUNCTION void operator()(ThreadPerRow /*form*/, const Member& team) const {
    // Threads past the last row stay, because the whole team must reach the barriers in over_x.
    const int row = first_row((place_down(team) * team.team_size()) + team.team_rank());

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

  static int count_blocks(int rows) { return pieces(rows, Rows * row_step) * row_step; }

  KOKKOS_FUNCTION static int first_row(int block) { return (block / row_step * row_step * Rows) + (block % row_step); }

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
    // Rows past the end repeat another, which keeps a test out of the inner loop.
    const int last = this->a.extent_int(0) - 1;
    Starts start{};
    for (int k = 0; k < Rows; ++k)
      start[k] = &this->a(row + (k * row_step) <= last ? row + (k * row_step) : smaller(row, last), first);
    if constexpr (on_gpu && Lanes * Rows * Width > 1) {
      RowSums sums;
      Kokkos::parallel_reduce(
          range(workers), [&](int worker, RowSums& sum) { add_share(sum, worker, workers, start, x, count); },
          Kokkos::Sum<RowSums>(sums));
      return sums;
    } else {
      const std::int64_t step = std::is_same_v<Layout, Kokkos::LayoutRight> ? 1 : this->a.stride(1);
      return reduce_in_lanes<Lanes, Rows, Scalar>(range, workers, count,
                                                  [&](int k, int j) { return start[k][j * step] * x[j]; });
    }
  }

  /// A GPU worker's share of the columns, Lanes pieces of each row at a time.
  KOKKOS_FORCEINLINE_FUNCTION static void add_share(RowSums& sums, int worker, int workers, const Starts& start,
                                                    const Scalar* x, int count) {
    int begin = 0;
    int end = count;
    if constexpr (Askew) {
      // What lies before the first whole piece and after the last is loaded singly.
      begin = smaller<int>(count, -reinterpret_cast<std::uintptr_t>(start[0]) / sizeof(Scalar) % Width);
      end -= (count - begin) % Width;
      TEAMTUNE_UNROLL(1)
      for (int odd = worker; odd < begin + count - end; odd += workers) {
        const int j = odd < begin ? odd : odd - begin + end;
        for (int k = 0; k < Rows; ++k) sums.of[k] += start[k][j] * x[j];
      }
    }
    const int stride = workers * Width;
    TEAMTUNE_UNROLL(1)
    for (int first = begin + (worker * Width); first < end; first += Lanes * stride) {
      const auto columns = load_batch<Lanes>(first, stride, end, [&](int lane) {
        const int j = first + (lane * stride);
        Column column;
        for (int k = 0; k < Rows; ++k) column.a[k] = Piece::at(start[k] + j);
        if constexpr (Askew) {
          for (int i = 0; i < Width; ++i) column.x.of[i] = x[j + i];
        } else {
          column.x = Piece::at(x + j);
        }
        return column;
      });
      for (int lane = 0; lane < Lanes; ++lane) {
        for (int k = 0; k < Rows; ++k) {
          for (int i = 0; i < Width; ++i) sums.of[k] += columns[lane].a[k].of[i] * columns[lane].x.of[i];
        }
      }
    }
  }

  KOKKOS_FUNCTION void store(int row, const RowSums& sums) const {
    for (int k = 0; k < Rows; ++k, row += row_step) {
      if (row >= this->y.extent_int(0)) return;
      if (split == 1) {
        this->y(row) = sums.of[k];
      } else {
        Kokkos::atomic_add(&this->y(row), sums.of[k]);
      }
    }
  }
};

}  // namespace teamtune::kernels
