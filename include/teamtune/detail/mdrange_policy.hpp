#pragma once

// An MDRangePolicy as plain data, and in another shape.

#include <algorithm>
#include <teamtune/detail/forms.hpp>
#include <teamtune/detail/reduction.hpp>
#include <teamtune/detail/shapes.hpp>

namespace teamtune::detail {

/// `policy` with this tile; zeros give Kokkos's own. Kokkos aborts on a tile that is too large.
template <class Policy>
Policy with_tile(const Policy& policy, const PerDimension& tile) {
  typename Policy::tile_type sizes{};
  for (int i = 0; i < Policy::rank; ++i) {
    // An answer also serves boxes of a like size, wherever they lie.
    if (!on_gpu && tile_overruns(tile[i], policy.m_lower[i], policy.m_upper[i])) return policy;
    sizes[i] = tile[i];
  }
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
    using Both = WithReducer<Policy, Functor, Result>;
    return Kokkos::Impl::ParallelReduce<Both, Policy, ExecutionSpace>::max_tile_size_product(policy, functor);
#else
    return threads_for_any_kernel;
#endif
  }
}

/// What is the same for every kernel, and so compiled once.
template <class Policy>
[[gnu::noinline]] Box box_of(const Policy& policy) {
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
  // Kokkos 5.2 turns a block round when the last index runs fastest. For 5.0 and 5.1, either end is held to the limit.
  box.starts_in_depth = !box.inner_is_left && KOKKOS_VERSION >= 50000;
  box.ends_in_depth = box.inner_is_left || KOKKOS_VERSION < 50200;
  return box;
}

template <class... Traits, class SomeBody, class Options>
Box describe(const Kokkos::MDRangePolicy<Traits...>& policy, [[maybe_unused]] const SomeBody& body,
             [[maybe_unused]] const SiteConfig& config, const Options& options) {
  using Policy = Kokkos::MDRangePolicy<Traits...>;
  constexpr Forms forms = forms_of<Policy, SomeBody>();
  Box box = box_of(policy);
  box.is_reduction = SomeBody::is_reduction;
  box.forms = forms;
  box.forms.is_simd_safe = options.says_simd_safe;
  if constexpr (on_gpu) {
    constexpr auto bound = static_cast<int>(Policy::launch_bounds::maxTperB);
    box.block_threads_max = block_threads_max(policy, body.functor(config), body.result());
#if KOKKOS_VERSION >= 50000
    box.block_threads_max = std::min(box.block_threads_max, static_cast<int>(policy.max_total_tile_size()));
#endif
    if (bound > 0) box.block_threads_max = std::min(box.block_threads_max, bound);
  }
  return box;
}

}  // namespace teamtune::detail
