#pragma once

#include <algorithm>
#include <teamtune/detail/mdrange_kind.hpp>
#include <teamtune/detail/pattern.hpp>
#include <teamtune/detail/reduction.hpp>

namespace teamtune::detail {

/// `policy` with this tile; zeros give Kokkos's own. Kokkos aborts on a tile that is too large.
template <class Policy>
Policy with_tile(const Policy& policy, const PerDimension& tile) {
  typename Policy::tile_type sizes{};
  for (int i = 0; i < Policy::rank; ++i) sizes[i] = tile[i];
  Policy tiled(policy.space(), policy.m_lower, policy.m_upper, sizes);
  if constexpr (Policy::experimental_contains_desired_occupancy)
    tiled.impl_set_desired_occupancy(policy.impl_get_desired_occupancy());
  return tiled;
}

/// Kokkos has no public way to ask this; its own tuning hooks ask as we do.
template <class Policy, class Functor, class Result>
int block_threads_max(const Policy& policy, const Functor& functor, [[maybe_unused]] const Result& result) {
  if constexpr (std::is_same_v<Result, NoResult>) {
    return Kokkos::Impl::ParallelFor<Functor, Policy, ExecutionSpace>::max_tile_size_product(policy, functor);
  } else if constexpr (std::is_same_v<Result, OtherResults>) {  // NOLINT(bugprone-branch-clone): before Kokkos 4.1
    return threads_for_any_kernel;
  } else {
#if KOKKOS_VERSION >= 40100
    using Both = Kokkos::Impl::CombinedFunctorReducer<Functor, decltype(wrapped_reducer<Policy>(functor, result))>;
    return Kokkos::Impl::ParallelReduce<Both, Policy, ExecutionSpace>::max_tile_size_product(policy, functor);
#else
    return threads_for_any_kernel;
#endif
  }
}

template <class Policy, class Functor, class Result>
Box box_of(const Policy& policy, [[maybe_unused]] const Functor& functor, [[maybe_unused]] const Result& result) {
  require_default_space<Policy>();
  const Policy automatic = with_tile(policy, {});
  Box box;
  box.rank = Policy::rank;
  box.tag = tag_of<Policy>();
  for (int i = 0; i < Policy::rank; ++i) {
    box.lower[i] = policy.m_lower[i];
    box.upper[i] = policy.m_upper[i];
    box.own_tile[i] = policy.m_tile[i];
    box.automatic_tile[i] = automatic.m_tile[i];
  }
  constexpr auto left = static_cast<int>(Kokkos::Iterate::Left);
  box.outer_is_left = static_cast<int>(Policy::outer_direction) == left;
  box.inner_is_left = static_cast<int>(Policy::inner_direction) == left;
  box.is_reduction = !std::is_same_v<Result, NoResult>;
  if constexpr (on_gpu) {
    constexpr auto bound = static_cast<int>(Policy::launch_bounds::maxTperB);
    box.block_threads_max = block_threads_max(policy, functor, result);
    if (bound > 0) box.block_threads_max = std::min(box.block_threads_max, bound);
  }
  return box;
}

}  // namespace teamtune::detail
