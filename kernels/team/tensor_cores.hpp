#pragma once

// The instructions of NVIDIA's GPUs, from Ampere on, that Kokkos has no way to reach. All are for a whole warp.

#include <cstddef>

namespace teamtune::kernels {

/// Starts to copy Width doubles into shared memory without passing them through registers, or zeros if not `is_inside`.
/// L2 fetches the rest of the line too, which the next copy will want.
template <int Width>
__device__ __forceinline__ void start_copy(unsigned to, const double* from, bool is_inside) {
  const int bytes = is_inside ? Width * sizeof(double) : 0;
  if constexpr (Width == 2) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes));
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 8, %2;" ::"r"(to), "l"(from), "r"(bytes));
  }
}

__device__ __forceinline__ void end_group_of_copies() { asm volatile("cp.async.commit_group;"); }

/// Waits for all but the latest `Pending` groups of this thread's copies.
template <int Pending>
__device__ __forceinline__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// A thread's part of an 8 x 16 tile of a product. Thread 4 g + t has rows 2 t and 2 t + 1 of columns 2 g and 2 g + 1.
struct TileSums {
  double upper_left, lower_left, upper_right, lower_right;
};

/// Adds an 8 x 8 tile of a times an 8 x 16 tile of b. Thread 4 g + t gives columns 2 t and 2 t + 1 of a's row g, and
/// the same part of b's tile as it has of the product's.
///
/// The hardware multiplies 16 x 8 by 8 x 8, so it gets both tiles transposed. It also numbers rows and columns
/// otherwise, which makes no difference as long as the operands agree. This way each pair is one load.
__device__ __forceinline__ void multiply_tiles(TileSums& sums, double2 a, double2 b_upper, double2 b_lower) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums.upper_left), "+d"(sums.lower_left), "+d"(sums.upper_right), "+d"(sums.lower_right)
      : "d"(b_upper.x), "d"(b_upper.y), "d"(b_lower.x), "d"(b_lower.y), "d"(a.x), "d"(a.y));
#else
  const auto quarter = [](double& upper, double& lower, double from_b, double from_a) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(upper), "+d"(lower)
        : "d"(from_b), "d"(from_a));
  };
  quarter(sums.upper_left, sums.lower_left, b_upper.x, a.x);
  quarter(sums.upper_right, sums.lower_right, b_upper.y, a.x);
  quarter(sums.upper_left, sums.lower_left, b_lower.x, a.y);
  quarter(sums.upper_right, sums.lower_right, b_lower.y, a.y);
#endif
}

}  // namespace teamtune::kernels
