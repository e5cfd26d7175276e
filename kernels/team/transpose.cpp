// out = the transpose of in, a tile to a team. Without scratch, either the loads or the stores must stride through
// memory. With it, the tile turns around in scratch and both run along rows.

#include "team/transpose.hpp"

#include "team/batches.hpp"

namespace teamtune::kernels {

template <int Tile, bool Staged>
struct Transpose : TransposeData {
  // The extra column puts the elements of a column in different banks of a GPU's shared memory.
  using Staging = ScratchView<double[Tile][Tile + 1]>;

  int scratch_level;
  /// Whether neighbouring teams go down the input, and so along the rows of the output.
  bool down;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int tiles = pieces(in.extent_int(down ? 0 : 1), Tile);
    const int slow = team.league_rank() / tiles * Tile;
    const int fast = team.league_rank() % tiles * Tile;
    const int top = down ? fast : slow;
    const int left = down ? slow : fast;
    const int height = smaller(Tile, in.extent_int(0) - top);
    const int width = smaller(Tile, in.extent_int(1) - left);
    const auto from_in = [&](int i, int j) { return in(top + i, left + j); };
    const auto to_out = [&](int j, int i, double value) { out(left + j, top + i) = value; };

    if constexpr (Staged) {
      const Staging tile(team.team_scratch(scratch_level));
      move_tile(team, height, width, from_in, [&](int i, int j, double value) { tile(i, j) = value; });
      team.team_barrier();
      move_tile(team, width, height, [&](int j, int i) { return tile(i, j); }, to_out);
      leave_scratch(scratch_level);
    } else {
      move_tile(team, width, height, [&](int j, int i) { return from_in(i, j); }, to_out);
    }
  }

  /// store(row, col, load(row, col)) over a tile, with neighbouring workers on neighbouring columns.
  template <class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void move_tile(const Member& team, int rows, int cols, const Load& load,
                                                    const Store& store) {
    if constexpr (on_gpu) {
      const auto inside = [&](unsigned cell) {
        return static_cast<int>(cell / Tile) < rows && static_cast<int>(cell % Tile) < cols;
      };
      move_in_batches<Tile == 16 ? 4 : 8>(
          [&](int count) { return Kokkos::TeamVectorRange(team, count); }, Tile * Tile,
          [&](unsigned cell) { return inside(cell) ? load(cell / Tile, cell % Tile) : 0.0; },
          [&](unsigned cell, double value) {
            if (inside(cell)) store(cell / Tile, cell % Tile, value);
          });
    } else {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, rows), [&](int row) {
        for (int col = 0; col < cols; ++col) store(row, col, load(row, col));
      });
    }
  }
};

TransposeData make_transpose(TeamProblem& problem) {
  const std::int64_t rows = problem.size("rows");
  const std::int64_t cols = problem.size("cols");
  return {problem.random<TransposeData::Matrix>("teamtune::transpose::in", rows, cols),
          TransposeData::Matrix("teamtune::transpose::out", cols, rows)};
}

Launch transpose_launch(const TransposeData& data, const Config& config) {
  return config.with_constant<32, 16, 64>("tile", [&](auto tile) -> Launch {
    const std::int64_t tiles =
        std::int64_t{pieces(data.in.extent_int(0), tile())} * pieces(data.in.extent_int(1), tile());
    const int level = config.scratch_level();
    const bool down = config.text("walk") == "down";
    if (level < 0) return team_for(tiles, Transpose<tile(), false>{data, level, down});
    using Staged = Transpose<tile(), true>;
    return team_for(tiles, Staged{data, level, down}).scratch_per_team(Staged::Staging::shmem_size());
  });
}

void transpose(TeamProblem& problem) {
  const TransposeData data = make_transpose(problem);
  // The same bytes read in the other layout are the transpose.
  const Kokkos::View<const double**, Kokkos::LayoutLeft> expected(data.in.data(), data.in.extent(1), data.in.extent(0));
  problem.verify(data.out, expected, 0.0);
  problem.moves_bytes(2 * sizeof(double) * data.in.size());
  problem.tune([&](const Config& config) { return transpose_launch(data, config); });
}

TEAMTUNE_WORKLOAD(transpose)
    .describe("a tiled matrix transpose")
    .shapes({{{"rows", on_gpu ? 8192 : 4096}, {"cols", on_gpu ? 8192 : 4096}}})
    .quick({{{"rows", 1024}, {"cols", 1024}}})
    .derive([](Settings& problem) { require_int_sizes(problem, {"rows", "cols"}); })
    .memory([](const Settings& problem) {
      return 3 * sizeof(double) * problem.at("rows").number() * problem.at("cols").number();
    })
    .scratch()
    .option("tile", {32, 16, 64})
    .option("walk", {"across", "down"});

}  // namespace teamtune::kernels
