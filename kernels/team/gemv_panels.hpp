#pragma once

// y = A x for a column-major matrix. A team takes a panel and walks down its columns, where memory is contiguous.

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

  /// Panels side by side add their parts of a row into `shared`.
  KOKKOS_FORCEINLINE_FUNCTION void store(int row, Scalar sum, const Kokkos::View<Scalar*>& shared) const {
    if (has_whole_rows()) {
      this->y(row) = sum;
    } else {
      Kokkos::atomic_add(&shared(row), sum);
    }
  }
};

/// A CPU thread takes a whole panel, since it needs a run of rows to fill its SIMD registers. Unless panels have whole
/// rows, y must start at zero.
template <class Scalar, class Layout>
struct HostGemvPanel : GemvPanels<Scalar, Layout> {
  static constexpr int max_height = 2048;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      const auto [down, top, rows, left, right] = this->panel_of(team);
      Kokkos::Array<Scalar, max_height> sums{};
      int j = left;
      for (; j + 8 <= right; j += 8) add_columns<8>(sums.data(), top, rows, j);
      for (; j < right; ++j) add_columns<1>(sums.data(), top, rows, j);
      for (int i = 0; i < rows; ++i) this->store(top + i, sums[i], this->y);
    });
  }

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

/// A GPU thread sums Width rows beside its neighbours', and loads Depth columns at once. A team with more threads than
/// that needs forms groups, which take the columns in turn and meet in level 0 scratch.
template <class Scalar, class Layout, int Width, int Depth>
struct DeviceGemvPanel : GemvPanels<Scalar, Layout> {
  using Panel = typename GemvPanels<Scalar, Layout>::Panel;
  using Piece = Pack<Scalar, Width>;
  struct Column {
    Piece a;
    Scalar x;
  };

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const Panel panel = this->panel_of(team);
    add_panel(team, panel);
    if (!this->has_whole_rows()) finish_rows(team, panel);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_panel(const Member& team, const Panel& panel) const {
    const unsigned group_size = panel.rows / Width;
    const int groups = team.team_size() / group_size;
    if (groups < 2) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, panel.rows / Width), [&](int piece) {
        const int row = panel.top + (piece * Width);
        const Piece sums = add_columns(row, panel.left, 1, panel.right);
        for (int i = 0; i < Width; ++i) this->store(row + i, sums.of[i], this->row_sums);
      });
      return;
    }
    auto* parts =
        static_cast<Scalar*>(team.team_shmem().get_shmem_aligned(team.team_size() * sizeof(Piece), sizeof(Piece)));
    const int group = team.team_rank() / group_size;
    const int row = panel.top + ((team.team_rank() - (group * group_size)) * Width);
    if (group < groups)
      Piece::at(parts + (team.team_rank() * Width)) = add_columns(row, panel.left + group, groups, panel.right);
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, panel.rows), [&](int i) {
      Scalar sum = 0;
      for (int k = 0; k < groups; ++k) sum += parts[(k * panel.rows) + i];
      this->store(panel.top + i, sum, this->row_sums);
    });
  }

  /// The last panel of a row of them stores its rows, which costs less than a launch that zeroes y.
  KOKKOS_FORCEINLINE_FUNCTION void finish_rows(const Member& team, const Panel& panel) const {
    team.team_barrier();
    int done = 0;
    const auto arrive = [&](int& count) {
      Kokkos::memory_fence();
      count = Kokkos::atomic_fetch_add(&this->panels_done(panel.down), 1) + 1;
      if (count * this->panels_down < team.league_size()) return;
      this->panels_done(panel.down) = 0;
      Kokkos::memory_fence();
    };
    Kokkos::single(Kokkos::PerTeam(team), arrive, done);
    if (done * this->panels_down < team.league_size()) return;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, panel.top, panel.top + panel.rows),
                         [&](int row) { this->y(row) = Kokkos::atomic_exchange(&this->row_sums(row), Scalar{0}); });
  }

  KOKKOS_FORCEINLINE_FUNCTION Piece add_columns(int row, int first, int stride, int end) const {
    const std::size_t step = stride * this->a.stride(1);
    const Scalar* a = this->a.data() + row + (first * this->a.stride(1));
    Piece sums{};
    TEAMTUNE_UNROLL(1)
    for (int j = first; j < end; j += Depth * stride, a += Depth * step) {
      const auto columns = load_batch<Depth>(
          j, stride, end, [&](int k) { return Column{Piece::at(a + (k * step)), this->x(j + (k * stride))}; });
      for (int k = 0; k < Depth; ++k) {
        for (int i = 0; i < Width; ++i) sums.of[i] += columns[k].a.of[i] * columns[k].x;
      }
    }
    return sums;
  }
};

}  // namespace teamtune::kernels
