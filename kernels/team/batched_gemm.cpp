// c = a b for many small square matrices. A matrix goes to a team, with its operands in the team's scratch, or to
// one thread and its vector lanes, with them in that thread's scratch.

#include "team/batched_gemm.hpp"

#include <limits>

#include "team/batches.hpp"
#include "team/gemm_bands.hpp"

namespace teamtune::kernels {

struct TeamPerMatrix {};
struct ThreadPerMatrix {};

/// A CPU takes about as long to start a team as to multiply the smallest matrices.
constexpr int matrices_per_thread = on_gpu ? 1 : 8;

/// In scratch, rows of `a` are an odd distance apart, which spreads a column over the banks of shared memory.
KOKKOS_INLINE_FUNCTION int padded(int order) { return order + 1 - (order % 2); }

/// A GPU worker keeps Tile x Tile sums in registers, so that 2 Tile loads feed Tile^2 multiplications. A CPU's tiles
/// are as wide, and at most four rows high.
/// `Level` is a constant so that a GPU compiler can tell which kind of memory it is addressing.
template <int Tile, int Level>
struct BatchedGemm : BatchedGemmData {
  struct Pair {
    double a, b;
  };

  KOKKOS_FUNCTION void operator()(TeamPerMatrix /*form*/, const Member& team) const {
    const auto range = [&](int count) { return Kokkos::TeamVectorRange(team, count); };
    multiply(range, team.league_rank(), team.team_scratch(Level < 0 ? 0 : Level), [&] { team.team_barrier(); });
  }

  KOKKOS_FUNCTION void operator()(ThreadPerMatrix /*form*/, const Member& team) const {
    const auto range = [&](int count) { return Kokkos::ThreadVectorRange(team, count); };
    const int first = ((team.league_rank() * team.team_size()) + team.team_rank()) * matrices_per_thread;
    // A thread's lanes meet again at the end of each of its loops, so they need no barrier.
    for (int i = 0; i < matrices_per_thread && first + i < a.extent_int(0); ++i)
      multiply(range, first + i, team.thread_scratch(Level < 0 ? 0 : Level), [] {});
  }

  /// `scratch` is a copy, so that each matrix uses it from its start.
  template <class Range, class Scratch, class Barrier>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Range& range, int matrix, const Scratch scratch,
                                            const Barrier& barrier) const {
    const int n = a.extent_int(1);
    const double* left = &a(matrix, 0, 0);
    const double* right = &b(matrix, 0, 0);
    if constexpr (Level >= 0) {
      const ScratchView<double*> staged(scratch, n * (padded(n) + n));
      double* staged_left = staged.data();
      double* staged_right = staged_left + (n * padded(n));
      // Division by n as a multiplication, exact for every cell up to order 1024.
      const std::uint64_t reciprocal = n % 2 == 0 ? (0xffff'ffffU / n) + 1 : 0;
      move_in_batches<2 * Tile>(
          range, n * n, [&](int cell) { return Pair{left[cell], right[cell]}; },
          [&](int cell, Pair pair) {
            staged_left[cell + static_cast<int>(cell * reciprocal >> 32U)] = pair.a;
            staged_right[cell] = pair.b;
          });
      barrier();
      left = staged_left;
      right = staged_right;
    }
    const int next = smaller(matrix + 1, a.extent_int(0) - 1);
    const GemmOperands operands{
        left, Level >= 0 ? padded(n) : n, right, &c(matrix, 0, 0), n, {&a(next, 0, 0), &b(next, 0, 0), &c(next, 0, 0)}};
    if constexpr (on_gpu) {
      const int tiles = pieces(n, Tile);
      Kokkos::parallel_for(range(tiles * tiles), [&](int tile) {
        if (n % Tile == 0) {
          multiply_tile<true>(operands, tile / tiles, tile % tiles);
        } else {
          multiply_tile<false>(operands, tile / tiles, tile % tiles);
        }
      });
    } else {
      constexpr int rows = Tile < 4 ? Tile : 4;
      Kokkos::parallel_for(range(pieces(n, rows)), [&](int band) { multiply_band<rows, Tile>(operands, band * rows); });
    }
    leave_scratch(Level);
  }

  template <bool Whole>
  KOKKOS_FORCEINLINE_FUNCTION static void multiply_tile(const GemmOperands& m, int down, int across) {
    const int n = m.n;
    // Tiles interleave, so that neighbouring workers touch neighbouring elements. What hangs over the edge repeats the
    // last row or column.
    const auto index = [&](int tile, int k) {
      const int i = tile + (k * pieces(n, Tile));
      return Whole ? i : smaller(i, n - 1);
    };
    Kokkos::Array<Kokkos::Array<double, Tile>, Tile> sums{};
    for (int k = 0; k < n; ++k) {
      for (int i = 0; i < Tile; ++i) {
        const double factor = m.left[(index(down, i) * m.left_stride) + k];
        for (int j = 0; j < Tile; ++j) sums[i][j] += factor * m.right[(k * n) + index(across, j)];
      }
    }
    for (int i = 0; i < Tile; ++i) {
      for (int j = 0; j < Tile; ++j) m.product[(index(down, i) * n) + index(across, j)] = sums[i][j];
    }
  }
};

BatchedGemmData make_batched_gemm(TeamProblem& problem) {
  using Matrices = BatchedGemmData::Matrices;
  const std::int64_t batch = problem.size("batch");
  const std::int64_t n = problem.size("order");
  return {problem.random<Matrices>("teamtune::batched_gemm::a", batch, n, n),
          problem.random<Matrices>("teamtune::batched_gemm::b", batch, n, n),
          Matrices("teamtune::batched_gemm::c", batch, n, n)};
}

template <int Tile, int Level>
Launch batched_gemm_form(const BatchedGemmData& data, const Config& config) {
  const int n = data.a.extent_int(1);
  const std::size_t bytes = ScratchView<double*>::shmem_size(n * (padded(n) + n));
  const BatchedGemm<Tile, Level> kernel{data};
  if (config.text("form") == "team_per_matrix")
    return team_for<TeamPerMatrix>(data.a.extent(0), kernel).scratch_per_team(bytes);
  return team_for<ThreadPerMatrix>(one_per_thread(pieces(data.a.extent_int(0), matrices_per_thread)), kernel)
      .scratch_per_thread(bytes);
}

Launch batched_gemm_launch(const BatchedGemmData& data, const Config& config) {
  if (config.text("form") == "blocked") return blocked_gemm_launch(data, config);
  if (config.text("form") == "tensor") return tensor_gemm_launch(data, config);
  const auto with_tile = [&](auto tile) {
    if (config.scratch_level() == 0) return batched_gemm_form<tile(), 0>(data, config);
    if (config.scratch_level() == 1) return batched_gemm_form<tile(), 1>(data, config);
    return batched_gemm_form<tile(), -1>(data, config);
  };
  return config.with_constant<1, 2, 4, on_gpu ? 4 : 8, on_gpu ? 4 : 16, on_gpu ? 4 : 32>("tile", with_tile);
}

BatchedGemmData::Matrices reference_batched_gemm(const BatchedGemmData& data) {
  const int n = data.a.extent_int(1);
  const BatchedGemmData::Matrices c("teamtune::batched_gemm::expected", data.c.layout());
  Kokkos::parallel_for(
      "teamtune::batched_gemm::reference", c.extent(0) * n, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t m = row / n;
        const std::int64_t i = row % n;
        for (int k = 0; k < n; ++k) {
          for (int j = 0; j < n; ++j) c(m, i, j) += data.a(m, i, k) * data.b(m, k, j);
        }
      });
  return c;
}

void batched_gemm(TeamProblem& problem) {
  const BatchedGemmData data = make_batched_gemm(problem);
  const int n = data.a.extent_int(1);
  problem.verify(data.c, reference_batched_gemm(data), std::numeric_limits<double>::epsilon() * n * n);
  problem.moves_bytes(3 * sizeof(double) * data.a.size());
  problem.does_flops(2 * data.a.size() * n);
  problem.tune([&](const Config& config) { return batched_gemm_launch(data, config); });
}

// The same bytes at every order, and too many for any cache.
std::vector<Settings> batched_gemm_shapes() {
  std::vector<Settings> shapes;
  for (const int order : {4, 8, 16, 32, 64})
    shapes.push_back({{"order", order}, {"batch", (on_gpu ? 1 << 24 : 1 << 22) / (order * order)}});
  return shapes;
}

TEAMTUNE_WORKLOAD(batched_gemm)
    .describe("c = a b for many small matrices")
    .shapes(batched_gemm_shapes())
    .quick({{{"order", 16}, {"batch", 512}}})
    .derive([](Settings& problem) {
      require_int_sizes(problem, {"batch"});
      if (problem.at("order").number() > 1024) throw InputError("axis order: batched_gemm takes orders up to 1024");
    })
    .memory([](const Settings& problem) {
      const double n = problem.at("order").number();
      return 5 * sizeof(double) * n * n * problem.at("batch").number();
    })
    .scratch()
    .option("form", on_gpu ? std::vector<Value>{"team_per_matrix", "thread_per_matrix", "blocked", "tensor"}
                           : std::vector<Value>{"team_per_matrix", "thread_per_matrix"})
    .option("pipeline", on_gpu ? std::vector<Value>{"none", "shallow", "deep"} : std::vector<Value>{"none"})
    .option("matrices", on_gpu ? std::vector<Value>{1, 2, 4, 8} : std::vector<Value>{1})
    .option("tile", on_gpu ? std::vector<Value>{1, 2, 4} : std::vector<Value>{1, 2, 4, 8, 16, 32});

}  // namespace teamtune::kernels
