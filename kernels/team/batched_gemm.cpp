// c = a b for many small square matrices. A matrix goes to a team, with its operands in the team's scratch, or to
// one thread and its vector lanes, with them in that thread's scratch.

#include "team/batched_gemm.hpp"

#include <limits>

#include "team/batches.hpp"
#include "team/lanes.hpp"

namespace teamtune::kernels {

struct TeamPerMatrix {};
struct ThreadPerMatrix {};

/// In scratch, rows of `a` are an odd distance apart, which spreads a column over the banks of shared memory.
KOKKOS_INLINE_FUNCTION int padded(int order) { return order + 1 - (order % 2); }

/// Each worker keeps Tile x Tile sums in registers, so that 2 Tile loads feed Tile^2 multiplications.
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
    const int matrix = (team.league_rank() * team.team_size()) + team.team_rank();
    // A thread's lanes meet again at the end of each of its loops, so they need no barrier.
    if (matrix < a.extent_int(0)) multiply(range, matrix, team.thread_scratch(Level < 0 ? 0 : Level), [] {});
  }

  template <class Range, class Scratch, class Barrier>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Range& range, int matrix, const Scratch& scratch,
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
    const int left_stride = Level >= 0 ? padded(n) : n;
    const int tiles = pieces(n, Tile);
    Kokkos::parallel_for(range(tiles * tiles), [&](int tile) {
      if (n % Tile == 0) {
        multiply_tile<true>(left, left_stride, right, &c(matrix, 0, 0), tile / tiles, tile % tiles);
      } else {
        multiply_tile<false>(left, left_stride, right, &c(matrix, 0, 0), tile / tiles, tile % tiles);
      }
    });
    leave_scratch(Level);
  }

  template <bool Whole>
  KOKKOS_FORCEINLINE_FUNCTION void multiply_tile(const double* left, int left_stride, const double* right,
                                                 double* product, int down, int across) const {
    const int n = a.extent_int(1);
    // GPU tiles interleave, so that neighbouring workers touch neighbouring elements; a CPU's are solid, for SIMD.
    // What hangs over the edge repeats the last row or column.
    const auto index = [&](int tile, int k) {
      const int i = on_gpu ? tile + (k * pieces(n, Tile)) : (tile * Tile) + k;
      return Whole ? i : smaller(i, n - 1);
    };
    Kokkos::Array<Kokkos::Array<double, Tile>, Tile> sums{};
    for (int k = 0; k < n; ++k) {
      for (int i = 0; i < Tile; ++i) {
        const double factor = left[(index(down, i) * left_stride) + k];
        TEAMTUNE_SIMD
        for (int j = 0; j < Tile; ++j) sums[i][j] += factor * right[(k * n) + index(across, j)];
      }
    }
    for (int i = 0; i < Tile; ++i) {
      for (int j = 0; j < Tile; ++j) product[(index(down, i) * n) + index(across, j)] = sums[i][j];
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
  return team_for<ThreadPerMatrix>(one_per_thread(data.a.extent_int(0)), kernel).scratch_per_thread(bytes);
}

Launch batched_gemm_launch(const BatchedGemmData& data, const Config& config) {
  return config.with_constant<1, 2, 4>("tile", [&](auto tile) {
    if (config.scratch_level() == 0) return batched_gemm_form<tile(), 0>(data, config);
    if (config.scratch_level() == 1) return batched_gemm_form<tile(), 1>(data, config);
    return batched_gemm_form<tile(), -1>(data, config);
  });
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
    .option("form", {"team_per_matrix", "thread_per_matrix"})
    .option("tile", {1, 2, 4});

}  // namespace teamtune::kernels
