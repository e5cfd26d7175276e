// The form of batched_gemm for a GPU with FP64 tensor cores. A team of four warps keeps a block of the product in their
// registers. Eight columns of a and eight rows of b make a stage, and while it multiplies one stage, the next three are
// on their way into level 0 scratch.

#include "team/batched_gemm.hpp"
#include "team/batches.hpp"

#if defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ARCH_KEPLER) && !defined(KOKKOS_ARCH_MAXWELL) && \
    !defined(KOKKOS_ARCH_PASCAL) && !defined(KOKKOS_ARCH_VOLTA) && !defined(KOKKOS_ARCH_TURING75)
#include "team/tensor_cores.hpp"

namespace teamtune::kernels {

/// A warp has Down x Across tiles, and the warps are `WarpsAcross` to a row. A thread moves `Width` elements at once.
/// A team that `GoesOn` to further matrices has more to keep track of, which shows at large orders.
template <int Down, int Across, int WarpsAcross, int Width, bool GoesOn>
struct TensorGemm : BatchedGemmData {
  static constexpr int threads = 128;
  static constexpr int stages = 4;
  static constexpr int height = 8 * Down * (4 / WarpsAcross);
  static constexpr int breadth = 16 * Across * WarpsAcross;
  /// As many teams as share a multiprocessor's registers without spilling.
  using Bounds = Kokkos::LaunchBounds<threads, (Down * Across <= 2 ? 6 : (Down * Across <= 8 ? 4 : 3))>;

  struct alignas(128) Stage {
    double a[height][8];
    double b[8][breadth];
  };

  /// Where a column of b lies in a stage. This spreads the rows that a warp reads at once over the banks of shared
  /// memory.
  __device__ __forceinline__ static int place_in_row(int row, int column) { return column ^ (row / 2 * 4); }

  /// Copies one thread's share of each stage in turn. What lies past the product's edge is never stored, so it needs no
  /// value. Past the end of the sum, both operands get zeros.
  class Loader {
   public:
    __device__ Loader(const TensorGemm& gemm, Stage* first_stage, unsigned thread, std::size_t start, int top, int left,
                      int matrices)
        : n_(gemm.a.extent_int(1)),
          a_row_(thread / (8 / Width)),
          a_column_(thread % (8 / Width) * Width),
          b_row_(thread / (threads / 8)),
          b_column_(thread % (threads / 8) * Width),
          rows_(n_ - top - a_row_),
          columns_(n_ - left - b_column_),
          length_(n_),
          matrices_(matrices),
          a_(gemm.a.data() + start + ((top + a_row_) * n_) + a_column_),
          b_(gemm.b.data() + start + (b_row_ * n_) + left + b_column_),
          to_a_(__cvta_generic_to_shared(&first_stage->a[a_row_][a_column_])),
          to_b_(__cvta_generic_to_shared(&first_stage->b[b_row_][place_in_row(b_row_, b_column_)])) {}

    __device__ __forceinline__ void start_next(int stage) {
      constexpr int rows_at_once = threads * Width / 8;
      constexpr int columns_at_once = threads / 8 * Width;
      const unsigned offset = stage * sizeof(Stage);
      if ((GoesOn ? matrices_ : length_) > 0) {
        TEAMTUNE_UNROLL(8)
        for (int row = 0; row < height; row += rows_at_once) {
          if (row < rows_ && (row + rows_at_once <= height || a_row_ + row < height))
            start_copy<Width>(to_a_ + offset + (row * sizeof(double[8])), a_ + (row * n_), a_column_ < length_);
        }
        TEAMTUNE_UNROLL(8)
        for (int column = 0; column < breadth; column += columns_at_once) {
          if (column < columns_ && (column + columns_at_once <= breadth || b_column_ + column < breadth))
            start_copy<Width>(to_b_ + offset + (column * sizeof(double)), b_ + column, b_row_ < length_);
        }
      }
      end_group_of_copies();
      if (!GoesOn || length_ > 8) {
        a_ += 8;
        b_ += 8 * n_;
        length_ -= 8;
      } else {
        a_ += (n_ * n_) - (n_ - length_);
        b_ += length_ * n_;
        length_ = n_;
        --matrices_;
      }
    }

   private:
    const int n_, a_row_, a_column_, b_row_, b_column_, rows_, columns_;
    int length_, matrices_;
    const double *a_, *b_;
    const unsigned to_a_, to_b_;
  };

  /// A team takes the same block of so many matrices, and loads the next while it stores the last.
  int matrices_per_team;

  KOKKOS_FUNCTION void operator()([[maybe_unused]] const Member& team) const {
#ifdef __CUDA_ARCH__
    const int n = a.extent_int(1);
    const unsigned across = pieces(n, breadth);
    const unsigned blocks = pieces(n, height) * across;
    const unsigned rank = team.league_rank();
    const int first = rank / blocks * (GoesOn ? matrices_per_team : 1);
    const int matrices = GoesOn ? smaller(matrices_per_team, a.extent_int(0) - first) : 1;
    const int top = rank % blocks / across * height;
    const int left = rank % blocks % across * breadth;
    const std::size_t start = static_cast<std::size_t>(first) * n * n;
    auto* const stage =
        static_cast<Stage*>(team.team_shmem().get_shmem_aligned(stages * sizeof(Stage), alignof(Stage)));

    const unsigned thread = team.team_rank();
    Loader loader(*this, stage, thread, start, top, left, matrices);
    for (int i = 0; i < stages - 1; ++i) loader.start_next(i);

    const int row = thread / 32 / WarpsAcross * 8 * Down;
    const int column = thread / 32 % WarpsAcross * 16 * Across;
    const int g = thread % 32 / 4;
    const int t = thread % 4;
    const bool has_work = top + row < n && left + column < n;
    double* to = c.data() + start + ((top + row + (2 * t)) * n) + left + column + (2 * g);
    unsigned turn = 0;
    TEAMTUNE_UNROLL(1)
    for (int matrix = 0; matrix < matrices; ++matrix, to += n * n) {
      TileSums sums[Down][Across] = {};
      TEAMTUNE_UNROLL((GoesOn ? 1 : 2))
      for (int k = 0; k < n; k += 8, ++turn) {
        wait_for_copies<stages - 2>();
        __syncthreads();
        loader.start_next((turn + stages - 1) % stages);
        if (has_work) add_stage(sums, stage[turn % stages], row + g, column + place_in_row(2 * t, 2 * g), 2 * t);
      }
      store(sums, to, n - top - row - (2 * t), n - left - column - (2 * g));
    }
#endif
  }

  __device__ __forceinline__ static void add_stage(TileSums (&sums)[Down][Across], const Stage& stage, int row,
                                                   int column, int k) {
    const auto pair = [](const double& first) { return reinterpret_cast<const double2&>(first); };
    double2 from_a[Down];
    for (int i = 0; i < Down; ++i) from_a[i] = pair(stage.a[row + (8 * i)][k]);
    for (int j = 0; j < Across; ++j) {
      const double2 upper = pair(stage.b[k][column + (16 * j)]);
      const double2 lower = pair(stage.b[k + 1][column + (16 * j)]);
      for (int i = 0; i < Down; ++i) multiply_tiles(sums[i][j], from_a[i], upper, lower);
    }
  }

  /// The product is not read again here, so it should not push the operands out of L2.
  __device__ __forceinline__ void store(const TileSums (&sums)[Down][Across], double* to, int rows, int columns) const {
    const auto store_pair = [&](int row, int column, double first, double second) {
      if (row >= rows || column >= columns) return;
      double* const place = to + (row * a.extent_int(1)) + column;
      if constexpr (Width == 2) {
        __stcs(reinterpret_cast<double2*>(place), {first, second});
      } else {
        place[0] = first;
        if (column + 1 < columns) place[1] = second;
      }
    };
    TEAMTUNE_UNROLL(4)
    for (int i = 0; i < Down; ++i) {
      for (int j = 0; j < Across; ++j) store_pair(8 * i, 16 * j, sums[i][j].upper_left, sums[i][j].upper_right);
      for (int j = 0; j < Across; ++j) store_pair((8 * i) + 1, 16 * j, sums[i][j].lower_left, sums[i][j].lower_right);
    }
  }
};

template <int Down, int Across, int WarpsAcross>
Launch launch_tensor(const BatchedGemmData& data, const Config& config) {
  const int n = data.a.extent_int(1);
  const int matrices = config.small_size("matrices");
  const auto with = [&](auto width, auto goes_on) -> Launch {
    using Kernel = TensorGemm<Down, Across, WarpsAcross, width(), goes_on()>;
    const std::int64_t teams = pieces(std::int64_t{data.a.extent_int(0)}, matrices);
    return team_for<typename Kernel::Bounds>(teams * pieces(n, Kernel::height) * pieces(n, Kernel::breadth),
                                             Kernel{data, matrices})
        .scratch_per_team((Kernel::stages * sizeof(typename Kernel::Stage)) + alignof(typename Kernel::Stage));
  };
  const auto of_width = [&](auto width) {
    return matrices > 1 ? with(width, std::true_type()) : with(width, std::false_type());
  };
  // At an odd order, every other row is not aligned for pairs.
  return n % 2 == 0 ? of_width(std::integral_constant<int, 2>()) : of_width(std::integral_constant<int, 1>());
}

Launch tensor_gemm_launch(const BatchedGemmData& data, const Config& config) {
  if (config.text("team_size") != "128" || config.vector_length() != 1 || config.scratch_level() != 0)
    throw Skip("the tensor form is for team_size=128 vector_length=auto scratch=level0");
  const int n = data.a.extent_int(1);
  if (n <= 32) return launch_tensor<2, 1, 2>(data, config);
  if (n <= 48) return launch_tensor<2, 3, 1>(data, config);
  return n > 64 && n <= 96 ? launch_tensor<3, 3, 2>(data, config) : launch_tensor<4, 2, 2>(data, config);
}

}  // namespace teamtune::kernels

#else

teamtune::Launch teamtune::kernels::tensor_gemm_launch(const BatchedGemmData& /*data*/, const Config& /*config*/) {
  throw Skip("the tensor form is for NVIDIA's GPUs from Ampere on");
}

#endif
