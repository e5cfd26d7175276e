#pragma once

// Each launch that a kernel is compiled for besides its own is one more copy of its code. Tuning needs all that the
// kernel's Forms allow, and a standalone export only those of its winners.

#include <teamtune/detail/bounds.hpp>
#include <teamtune/kokkos.hpp>

namespace teamtune::detail {

/// A set of them, with a bit for each.
using Copies = unsigned;

/// The first bit is for no bounds, and the others are for those in `tuned_bounds`.
constexpr unsigned bit_of(Bounds bounds) {
  for (std::size_t i = 0; i < tuned_bounds.size(); ++i) {
    if (bounds == tuned_bounds[i]) return 2U << i;
  }
  return 1;
}

namespace copy {

inline constexpr Copies all = ~0U;
inline constexpr Copies hinted = 1U;
inline constexpr Copies other_schedule = 2U;
inline constexpr Copies other_occupancy = 4U;
/// Walks on a CPU.
inline constexpr Copies left_rows = 8U;
inline constexpr Copies right_rows = 16U;
inline constexpr Copies simd_rows = 32U;
/// Not of the kernel, but of the code that makes its policy with another tile, chunk size or team.
inline constexpr Copies reshaped = 64U;
/// From these bits on, `bit_of` gives a walk on a GPU, and a policy with other bounds.
inline constexpr unsigned gpu_walks = 8;
inline constexpr unsigned bounded_policies = 16;
inline constexpr Copies any_walk = left_rows | right_rows | simd_rows | (0xffU << gpu_walks);

}  // namespace copy

/// Calls `use` with these bounds if they are among `Known`, and else with none. A back end that has no use for bounds
/// gets none. `Compiled` has the `bit_of` each that may be asked for.
template <const auto& Known, unsigned Compiled = copy::all, std::size_t Index = 0, class Use>
auto with_bounds_of([[maybe_unused]] Bounds bounds, [[maybe_unused]] const Use& use) {
  if constexpr (heeds_launch_bounds && Index < Known.size()) {
    constexpr Bounds known = Known[Index];
    if constexpr ((Compiled & bit_of(known)) != 0) {
      if (bounds == known) return use(Kokkos::LaunchBounds<known.threads, known.blocks>());
    }
    return with_bounds_of<Known, Compiled, Index + 1>(bounds, use);
  } else if constexpr ((Compiled & 1U) != 0) {
    return use(Kokkos::LaunchBounds<>());
  }
}

}  // namespace teamtune::detail
