// out = the transpose of in, a tile to a team. Without scratch, either the loads or the stores must stride through
// memory. With it, the tile turns around in scratch and both run along rows.

#include "team/transpose.hpp"

#include "team/batches.hpp"

namespace teamtune::kernels {

/// `Width` elements of a row go together, which needs rows that are a multiple of it long, in and out.
template <int Height, int Breadth, int Width, int Level>
struct Transpose : TransposeData {
  // The extra column puts the elements of a column in different banks of a GPU's shared memory.
  using Staging = ScratchView<double[Height][Breadth + 1]>;
  using Piece = Pack<double, Width>;

  /// Whether neighbouring teams go down the input, and so along the rows of the output.
  bool down;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const unsigned tiles = down ? pieces(in.extent_int(0), Height) : pieces(in.extent_int(1), Breadth);
    const int slow = static_cast<int>(team.league_rank() / tiles);
    const int fast = static_cast<int>(team.league_rank() % tiles);
    const int top = (down ? fast : slow) * Height;
    const int left = (down ? slow : fast) * Breadth;
    const int height = smaller(Height, in.extent_int(0) - top);
    const int breadth = smaller(Breadth, in.extent_int(1) - left);
    const auto from_in = [&](int i, int j) { return Piece::at(&in(top + i, left + j)); };
    const auto to_out = [&](int j, int i, const Piece& piece) { Piece::at(&out(left + j, top + i)) = piece; };

    if constexpr (Level >= 0) {
      const Staging tile(team.team_scratch(Level));
      move_tile<Breadth>(team, height, breadth, from_in, [&](int i, int j, const Piece& piece) {
        for (int k = 0; k < Width; ++k) tile(i, j + k) = piece.of[k];
      });
      team.team_barrier();
      const auto from_column = [&](int j, int i) {
        Piece piece;
        for (int k = 0; k < Width; ++k) piece.of[k] = tile(i + k, j);
        return piece;
      };
      move_tile<Height>(team, breadth, height, from_column, to_out);
      leave_scratch(Level);
    } else {
      static_assert(Width == 1);
      move_tile<Height>(team, breadth, height, [&](int j, int i) { return from_in(i, j); }, to_out);
    }
  }

  /// store(row, col, load(row, col)) over a tile whose full rows are `Length` long, with neighbouring workers on
  /// neighbouring columns.
  template <int Length, class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void move_tile(const Member& team, int rows, int cols, const Load& load,
                                                    const Store& store) {
    if constexpr (on_gpu) {
      constexpr int batch = Width == 1 ? (Breadth == 16 ? 4 : 8) : (Height == 16 ? 2 : 4);
      const auto row = [](unsigned piece) { return static_cast<int>(piece * Width / Length); };
      const auto col = [](unsigned piece) { return static_cast<int>(piece * Width % Length); };
      const auto inside = [&](int piece) { return row(piece) < rows && col(piece) < cols; };
      move_in_batches<batch>([&](int count) { return Kokkos::TeamVectorRange(team, count); }, Height * Breadth / Width,
                             [&](int piece) { return inside(piece) ? load(row(piece), col(piece)) : Piece{}; },
                             [&](int piece, const Piece& value) {
                               if (inside(piece)) store(row(piece), col(piece), value);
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

template <int Breadth>
Launch in_tiles(const TransposeData& data, const Config& config) {
  // A square of the widest would not fit in level 0 scratch.
  constexpr int height = Breadth == 128 ? 16 : Breadth;
  const std::int64_t tiles =
      std::int64_t{pieces(data.in.extent_int(0), height)} * pieces(data.in.extent_int(1), Breadth);
  const bool down = config.text("walk") == "down";
  const auto staged = [&](const auto& kernel) -> Launch {
    return team_for(tiles, kernel).scratch_per_team(std::decay_t<decltype(kernel)>::Staging::shmem_size());
  };
  if (config.scratch_level() < 0) return team_for(tiles, Transpose<height, Breadth, 1, -1>{data, down});
  if (config.scratch_level() == 1) return staged(Transpose<height, Breadth, 1, 1>{data, down});
  if constexpr (on_gpu) {
    if (data.in.extent(0) % 2 == 0 && data.in.extent(1) % 2 == 0)
      return staged(Transpose<height, Breadth, 2, 0>{data, down});
  }
  return staged(Transpose<height, Breadth, 1, 0>{data, down});
}

Launch transpose_launch(const TransposeData& data, const Config& config) {
  return config.with_constant<32, 16, 64, on_gpu ? 128 : 64>("tile",
                                                             [&](auto tile) { return in_tiles<tile()>(data, config); });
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
    .option("tile", on_gpu ? std::vector<Value>{32, 16, 64, 128} : std::vector<Value>{32, 16, 64})
    .option("walk", {"across", "down"});

}  // namespace teamtune::kernels
