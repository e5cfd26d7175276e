// The form of batched_gemm for a GPU's larger matrices. A team keeps a square block of the product in its threads'
// registers, and passes both operands through level 0 scratch a few columns of a, and rows of b, at a time.

#include <array>

#include "team/batched_gemm.hpp"
#include "team/batches.hpp"

namespace teamtune::kernels {

enum class Pipeline : std::uint8_t { none, shallow, deep };

/// `Whole` says that the order is Side, which spares every test for an edge and lets a thread move two elements at
/// once.
template <int Side, Pipeline Loads, bool Whole>
struct BlockedGemm : BatchedGemmData {
  static constexpr int down = 8;
  static constexpr int across = Side == 64 ? 16 : 8;
  static constexpr int threads = down * across;
  static constexpr int rows = Side / down;
  static constexpr int cols = Side / across;
  static constexpr int chunk = Loads == Pipeline::shallow ? 8 : 16;
  static constexpr bool loads_ahead = Loads != Pipeline::none;

  /// The most teams that share a multiprocessor's registers and spill next to none, for sides from 16 up.
  static constexpr int teams = Loads == Pipeline::deep ? std::array{16, 10, 8, 6, 4, 4, 3}[(Side / 8) - 2]
                                                       : std::array{16, 14, 12, 8, 6, 5, 4}[(Side / 8) - 2];
#ifdef KOKKOS_ENABLE_CUDA
  using Bounds = Kokkos::LaunchBounds<threads, teams>;
#else
  // HIP takes the second number for wavefronts of a unit, whose registers these counts know nothing of.
  using Bounds = Kokkos::LaunchBounds<threads, 1>;
#endif

  // How many neighbouring elements go together: from memory, and into a thread's rows and columns.
  static constexpr int width = Whole ? 2 : 1;
  static constexpr int row_run = 2 - (rows % 2);
  static constexpr int col_run = cols % 2 == 0 ? width : 1;
  using Piece = Pack<double, width>;
  static constexpr int loads = pieces(Side * chunk / width, threads);
  struct Loaded {
    Kokkos::Array<Piece, loads> a, b;
  };

  /// `a` is transposed, and padded to spread its columns over the banks of shared memory.
  struct alignas(16) Stage {
    Kokkos::Array<Kokkos::Array<double, Side + 2>, chunk> a;
    Kokkos::Array<Kokkos::Array<double, Side>, chunk> b;
  };
  static constexpr int stages = loads_ahead ? 2 : 1;
  using Tile = Kokkos::Array<Kokkos::Array<double, cols>, rows>;

  KOKKOS_FORCEINLINE_FUNCTION int order() const { return Whole ? Side : a.extent_int(1); }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int n = order();
    const unsigned blocks = pieces(n, Side);
    const unsigned block = team.league_rank();
    const int top = blocks == 1 ? 0 : block / blocks % blocks * Side;
    const int left = blocks == 1 ? 0 : block % blocks * Side;
    const std::size_t matrix = std::size_t{blocks == 1 ? block : block / (blocks * blocks)} * n * n;
    const unsigned thread = team.team_rank();
    // Each four threads are two by two, so that a read of scratch serves two of them whether it is of a or of b.
    const int row = (thread % 2) + (thread / (2 * across) * 2);
    const int col = thread / 2 % across;
    auto* stage = static_cast<Stage*>(team.team_shmem().get_shmem_aligned(stages * sizeof(Stage), alignof(Stage)));
    const auto load_from = [&](int k) {
      return load(thread, a.data() + matrix + (top * n) + k, b.data() + matrix + (k * n) + left, n - top, n - left,
                  n - k);
    };

    Tile sums{};
    Loaded loaded;
    if (loads_ahead) loaded = load_from(0);
    TEAMTUNE_UNROLL(1)
    for (int k = 0; k < n; k += chunk) {
      Stage& current = stage[k / chunk % stages];
      if (!loads_ahead) {
        loaded = load_from(k);
        team.team_barrier();
      }
      put(thread, loaded, current);
      team.team_barrier();
      if (loads_ahead && k + chunk < n) loaded = load_from(k + chunk);
      TEAMTUNE_UNROLL(1)
      for (int first = 0; first < chunk && k + first < n; first += 8) add_eight(sums, current, first, row, col);
    }
    store(sums, c.data() + matrix + (top * n) + left, row, col, n - top, n - left);
  }

  /// A thread's part of a chunk, with zeros for what lies past the rows of a, the columns of b, or their common length.
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(unsigned thread, const double* from_a, const double* from_b, int height,
                                          int breadth, int length) const {
    constexpr bool is_inside = Whole && Side % chunk == 0 && loads * threads * width == Side * chunk;
    Loaded loaded;
    TEAMTUNE_UNROLL(loads)
    for (int i = 0; i < loads; ++i) {
      const unsigned cell = (thread + (i * threads)) * width;
      const auto from = [&](const double* first, int row, int col, int row_end, int col_end) {
        return is_inside || (row < row_end && col < col_end) ? Piece::at(first + (row * order()) + col) : Piece{};
      };
      loaded.a[i] = from(from_a, cell / chunk, cell % chunk, height, length);
      loaded.b[i] = from(from_b, cell / Side, cell % Side, length, breadth);
    }
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void put(unsigned thread, const Loaded& loaded, Stage& stage) {
    TEAMTUNE_UNROLL(loads)
    for (int i = 0; i < loads; ++i) {
      const unsigned cell = (thread + (i * threads)) * width;
      if ((i + 1) * threads * width > Side * chunk && cell >= Side * chunk) return;
      for (int k = 0; k < width; ++k) stage.a[(cell % chunk) + k][cell / chunk] = loaded.a[i].of[k];
      Piece::at(&stage.b[cell / Side][cell % Side]) = loaded.b[i];
    }
  }

  /// A thread's rows, or columns, are runs that interleave with those of the `others`.
  template <int Run>
  KOKKOS_FORCEINLINE_FUNCTION static int place(int thread, int others, int index) {
    return ((thread + (index / Run * others)) * Run) + (index % Run);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_eight(Tile& sums, const Stage& stage, int first, int row, int col) {
    TEAMTUNE_UNROLL(8)
    for (int k = 0; k < 8; ++k) {
      Kokkos::Array<Pack<double, row_run>, rows / row_run> from_a;
      for (int i = 0; i < rows; i += row_run)
        from_a[i / row_run] = Pack<double, row_run>::at(&stage.a[first + k][place<row_run>(row, down, i)]);
      for (int j = 0; j < cols; j += col_run) {
        const auto from_b = Pack<double, col_run>::at(&stage.b[first + k][place<col_run>(col, across, j)]);
        for (int i = 0; i < rows; ++i) {
          for (int r = 0; r < col_run; ++r) sums[i][j + r] += from_a[i / row_run].of[i % row_run] * from_b.of[r];
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Tile& sums, double* to, int row, int col, int height,
                                         int breadth) const {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; j += col_run) {
        Pack<double, col_run> run;
        for (int r = 0; r < col_run; ++r) run.of[r] = sums[i][j + r];
        const int at_row = place<row_run>(row, down, i);
        const int at_col = place<col_run>(col, across, j);
        if (Whole || (at_row < height && at_col < breadth))
          Pack<double, col_run>::at(to + (at_row * order()) + at_col) = run;
      }
    }
  }
};

template <int Side, Pipeline Loads, bool Whole>
Launch launch_blocked(const BatchedGemmData& data, const Config& config) {
  using Kernel = BlockedGemm<Side, Loads, Whole>;
  const std::string threads = std::to_string(Kernel::threads);
  if (config.text("team_size") != threads || config.vector_length() != 1 || config.scratch_level() != 0)
    throw Skip("at this order, the blocked form is for team_size=" + threads + " vector_length=auto scratch=level0");
  const std::int64_t blocks = pieces(data.a.extent_int(1), Side);
  return team_for<typename Kernel::Bounds>(data.a.extent_int(0) * blocks * blocks, Kernel{data})
      .scratch_per_team((Kernel::stages * sizeof(typename Kernel::Stage)) + alignof(typename Kernel::Stage));
}

// The smallest side that covers the matrix in as few blocks as the largest does.
template <int Side>
Launch choose_side(const BatchedGemmData& data, const Config& config) {
  const int n = data.a.extent_int(1);
  if constexpr (Side < 64) {
    if (Side * pieces(n, 64) < n) return choose_side<Side + 8>(data, config);
  }
  const auto with = [&](auto whole) {
    const std::string pipeline = config.text("pipeline");
    if (pipeline == "none") return launch_blocked<Side, Pipeline::none, whole()>(data, config);
    if (pipeline == "shallow") return launch_blocked<Side, Pipeline::shallow, whole()>(data, config);
    return launch_blocked<Side, Pipeline::deep, whole()>(data, config);
  };
  return n == Side ? with(std::true_type()) : with(std::false_type());
}

Launch blocked_gemm_launch([[maybe_unused]] const BatchedGemmData& data, [[maybe_unused]] const Config& config) {
#ifdef TEAMTUNE_GPU_BUILD
  return choose_side<16>(data, config);
#else
  throw Skip("the blocked form is for a GPU");
#endif
}

}  // namespace teamtune::kernels
