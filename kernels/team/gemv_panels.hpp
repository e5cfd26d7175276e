#pragma once

// y = A x for a column-major matrix. A team takes a panel and walks down its columns, where memory is contiguous.

#include <cstring>

#include "team/batches.hpp"
#include "team/gemv.hpp"
#include "team/lanes.hpp"

namespace teamtune::kernels {

/// A matrix cut into panels, of which a team takes one.
template <class Scalar, class Layout>
struct GemvPanels : GemvData<Scalar, Layout> {
  struct Panel {
    int down, top, rows, left, right;
  };

  int height;
  int width;
  int panels_down = pieces(this->a.extent_int(0), height);

  std::int64_t count() const { return std::int64_t{panels_down} * pieces(this->a.extent_int(1), width); }
  KOKKOS_FUNCTION bool has_whole_rows() const { return width >= this->a.extent_int(1); }

  KOKKOS_FORCEINLINE_FUNCTION Panel panel_of(const Member& team) const {
    const int across = static_cast<int>(static_cast<unsigned>(team.league_rank()) / panels_down);
    const int down = team.league_rank() - (across * panels_down);
    const int top = down * height;
    const int left = across * width;
    return {down, top, smaller(height, this->a.extent_int(0) - top), left,
            left + smaller(width, this->a.extent_int(1) - left)};
  }
};

/// A CPU thread takes a whole panel, since it needs a run of rows to fill its SIMD registers.
template <class Scalar, class Layout>
struct HostGemvPanel : GemvPanels<Scalar, Layout> {
  static constexpr int max_height = 16384;
  static constexpr int streams = 8;

  /// How many elements ahead a stream is asked for.
  int ahead;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      const auto [down, top, rows, left, right] = this->panel_of(team);
      alignas(64) Kokkos::Array<Scalar, max_height> sums;  // NOLINT(*-member-init)
      for (int i = 0; i < rows; ++i) sums[i] = 0;
      const int apart = (right - left) / streams;
      for (int j = left; j < left + apart; ++j) add_columns<streams>(sums.data(), top, rows, j, apart);
      for (int j = left + (streams * apart); j < right; ++j) add_columns<1>(sums.data(), top, rows, j, 0);
      hand_in(sums.data(), &this->y(top), rows, &this->panels_waiting(down));
    });
  }

  /// Panels side by side take turns at their rows of y, and the first overwrites them. That costs far less than an
  /// atomic addition for each row and a launch to zero y.
  KOKKOS_FORCEINLINE_FUNCTION void hand_in(const Scalar* sums, Scalar* y, int rows, int* waiting) const {
    constexpr int taken = -1;
    int found = taken;
    while (found == taken) found = Kokkos::atomic_exchange(waiting, int{taken});
    Kokkos::memory_fence();
    if (found == 0) {
      std::memcpy(y, sums, rows * sizeof(Scalar));
      found = pieces(this->a.extent_int(1), this->width);
    } else {
      TEAMTUNE_SIMD
      for (int i = 0; i < rows; ++i) y[i] += sums[i];
    }
    Kokkos::memory_fence();
    Kokkos::atomic_exchange(waiting, found - 1);
  }

  /// Several columns at once keep several streams from memory going, and pass through the sums only once. They are far
  /// `apart`, so that a stream of short columns runs on into the next.
  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void add_columns(Scalar* sums, int first, int count, int j, int apart) const {
    constexpr int line = 64 / sizeof(Scalar);
    Kokkos::Array<const Scalar*, Columns> start{};
    Kokkos::Array<Scalar, Columns> x{};
    for (int k = 0; k < Columns; ++k) {
      start[k] = &this->a(first, j + (k * apart));
      x[k] = this->x(j + (k * apart));
    }
    const auto add_row = [&](int i) {
      Scalar sum = sums[i];
      for (int k = 0; k < Columns; ++k) sum += start[k][i] * x[k];
      sums[i] = sum;
    };
    int done = 0;
    for (; done + line <= count; done += line) {
      for (int k = 0; k < Columns; ++k) TEAMTUNE_PREFETCH(start[k] + done + ahead, 1);
      TEAMTUNE_SIMD_OF(line)
      for (int i = 0; i < line; ++i) add_row(done + i);
    }
    TEAMTUNE_SIMD
    for (int i = done; i < count; ++i) add_row(i);
  }
};

/// How a GPU thread gets its rows of a column.
enum class Loads : std::uint8_t {
  /// Each by itself, with the rows of the other threads between them.
  single,
  /// The same, marked as read only once.
  streamed,
  /// Neighbours in one load, which must be aligned.
  packed
};

/// A GPU thread sums Width rows, and loads Depth columns at once. A team with more threads than that needs forms
/// groups, which take the columns in turn and meet in level 0 scratch.
template <class Scalar, class Layout, int Width, int Depth, Loads How>
struct DeviceGemvPanel : GemvPanels<Scalar, Layout> {
  using Panel = typename GemvPanels<Scalar, Layout>::Panel;
  using Piece = Pack<Scalar, Width>;
  struct Column {
    Piece a;
    Scalar x;
  };
  static constexpr int being_zeroed = -1;

  int panels_across;

  /// The team has at least a thread for every Width rows.
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const Panel panel = this->panel_of(team);
    if (!this->has_whole_rows() && panel.left == 0) see_rows_zeroed(team, panel);
    const unsigned group_size = pieces(panel.rows, Width);
    const int groups = team.team_size() / group_size;
    const int group = team.team_rank() / group_size;
    const int first = (team.team_rank() - (group * group_size)) * (How == Loads::packed ? Width : 1);
    const int apart = How == Loads::packed ? 1 : group_size;
    auto* parts =
        static_cast<Scalar*>(team.team_shmem().get_shmem_aligned(team.team_size() * sizeof(Piece), sizeof(Piece)));
    if (group < groups) {
      const Piece sums = add_columns(panel, first, apart, panel.left + group, groups);
      for (int i = 0; i < Width; ++i) parts[(group * group_size * Width) + first + (i * apart)] = sums.of[i];
    }
    if (!this->has_whole_rows() && panel.left != 0) see_rows_zeroed(team, panel);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, panel.rows), [&](int i) {
      Scalar sum = 0;
      for (int k = 0; k < groups; ++k) sum += parts[(k * group_size * Width) + i];
      this->store(panel.top + i, sum);
    });
  }

  /// Panels side by side each add their part of a row.
  KOKKOS_FORCEINLINE_FUNCTION void store(int row, Scalar sum) const {
    if (this->has_whole_rows()) {
      this->y(row) = sum;
    } else {
      Kokkos::atomic_add(&this->y(row), sum);
    }
  }

  /// Panels side by side add into y, and one of them zeroes it first, which costs less than another launch. As a rule
  /// the leftmost has done so long before the others ask. But any of them will, so that none waits for a team that has
  /// not started.
  KOKKOS_FORCEINLINE_FUNCTION void see_rows_zeroed(const Member& team, const Panel& panel) const {
    int* const waiting = &this->panels_waiting(panel.down);
    int found = 0;
    const auto ask = [&](int& state) {
      do {
        state = Kokkos::atomic_compare_exchange(waiting, 0, int{being_zeroed});
      } while (state == being_zeroed);
      if (state == 0) return;
      Kokkos::memory_fence();
      Kokkos::atomic_add(waiting, -1);
    };
    Kokkos::single(Kokkos::PerTeam(team), ask, found);
    if (found != 0) return;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, panel.rows), [&](int i) { this->y(panel.top + i) = 0; });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      Kokkos::memory_fence();
      Kokkos::atomic_exchange(waiting, panels_across - 1);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION Piece add_columns(const Panel& panel, int row, int apart, int first, int stride) const {
    const std::size_t step = stride * this->a.stride(1);
    const Scalar* a = this->a.data() + panel.top + row + (first * this->a.stride(1));
    const auto load = [&](const Scalar* from) {
      if constexpr (How == Loads::packed) {
        return Piece::at(from);
      } else {
        return Piece{load_batch<Width>(row, apart, panel.rows, [&](int i) {
          return How == Loads::streamed ? load_streamed(from + (i * apart)) : from[i * apart];
        })};
      }
    };
    Piece sums{};
    TEAMTUNE_UNROLL(1)
    for (int j = first; j < panel.right; j += Depth * stride, a += Depth * step) {
      const auto columns = load_batch<Depth>(
          j, stride, panel.right, [&](int k) { return Column{load(a + (k * step)), this->x(j + (k * stride))}; });
      for (int k = 0; k < Depth; ++k) {
        for (int i = 0; i < Width; ++i) sums.of[i] += columns[k].a.of[i] * columns[k].x;
      }
    }
    return sums;
  }
};

}  // namespace teamtune::kernels
