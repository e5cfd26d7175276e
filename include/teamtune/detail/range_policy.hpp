#pragma once

// A RangePolicy as plain data, and in another shape.

#include <teamtune/detail/forms.hpp>
#include <teamtune/detail/shapes.hpp>

namespace teamtune::detail {

/// The same range, tag, index type, hints, batch size and execution space instance, and nothing else of `policy`.
template <class Schedule, class LaunchBounds, class Policy>
auto range_like(const Policy& policy) {
  using Like = Tagged<Kokkos::RangePolicy, typename Policy::work_tag, Kokkos::IndexType<typename Policy::index_type>,
#if __has_include(<traits/Kokkos_StaticBatchSizeTrait.hpp>)
                      typename Policy::static_batch_size,
#endif
                      Kokkos::Schedule<Schedule>, LaunchBounds, typename Policy::work_item_property>;
  return typename Like::type(policy.space(), policy.begin(), policy.end());
}

template <class Policy>
Bounds bounds_of() {
  return {Policy::launch_bounds::maxTperB, Policy::launch_bounds::minBperSM};
}

/// What is the same for every kernel, and so compiled once.
template <class Policy>
[[gnu::noinline]] Span span_of(const Policy& policy) {
  Span span{static_cast<std::int64_t>(policy.begin()), static_cast<std::int64_t>(policy.end())};
  span.automatic_chunk_size = static_cast<int>(Policy(policy.space(), policy.begin(), policy.end()).chunk_size());
  if (const auto chunk_size = static_cast<int>(policy.chunk_size()); chunk_size != span.automatic_chunk_size)
    span.own.chunk_size = chunk_size;
  span.own.is_dynamic = std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>;
  span.own.bounds = bounds_of<Policy>();
  span.tag = tag_of<Policy>();
  if constexpr (Policy::experimental_contains_desired_occupancy)
    span.own.occupancy = policy.impl_get_desired_occupancy().value();
  return span;
}

template <class... Traits, class SomeBody, class Options>
Span describe(const Kokkos::RangePolicy<Traits...>& policy, const SomeBody& /*body*/, const SiteConfig& /*config*/,
              const Options& options) {
  constexpr Forms forms = forms_of<Kokkos::RangePolicy<Traits...>, SomeBody>();
  Span span = span_of(policy);
  span.is_reduction = SomeBody::is_reduction;
  span.forms = forms;
  span.forms.is_simd_safe = options.says_simd_safe;
  return span;
}

/// Calls `use` with `policy` in this shape, whose type depends on the shape. Without any of the `Compiled`
/// copies it has the policy's.
template <Copies Compiled, class... Traits, class Use>
void with_shape(const Kokkos::RangePolicy<Traits...>& policy, const RangeShape& shape, const Use& use) {
  using Policy = Kokkos::RangePolicy<Traits...>;
  using OwnBounds [[maybe_unused]] = typename Policy::launch_bounds;
  constexpr bool is_own_dynamic = std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>;
  const auto chunked = [&](auto range) {
    return shape.chunk_size > 0 ? range.set_chunk_size(shape.chunk_size) : range;
  };
  if constexpr (heeds_launch_bounds) {
    if constexpr ((Compiled >> copy::bounded_policies) != 0) {
      if (shape.bounds != bounds_of<Policy>()) {
        return with_bounds_of<tuned_bounds, (Compiled >> copy::bounded_policies)>(
            shape.bounds, [&](auto bounds) { use(range_like<Kokkos::Static, decltype(bounds)>(policy)); });
      }
    }
    if constexpr ((Compiled & copy::other_occupancy) != 0) {
      const auto plain = range_like<Kokkos::Static, OwnBounds>(policy);
      if (shape.occupancy > 0)
        return static_cast<void>(
            use(Kokkos::Experimental::prefer(plain, Kokkos::Experimental::DesiredOccupancy(shape.occupancy))));
      if constexpr (Policy::experimental_contains_desired_occupancy) return static_cast<void>(use(plain));
    }
  } else if constexpr ((Compiled & copy::other_schedule) != 0 && !on_gpu) {
    using Other = std::conditional_t<is_own_dynamic, Kokkos::Static, Kokkos::Dynamic>;
    if (shape.is_dynamic != is_own_dynamic)
      return static_cast<void>(use(chunked(range_like<Other, OwnBounds>(policy))));
  }
  // A copy is quicker to make than a new policy, which works out a chunk size.
  Policy own = shape.chunk_size > 0 ? policy : Policy(policy.space(), policy.begin(), policy.end());
  if constexpr (Policy::experimental_contains_desired_occupancy)
    own.impl_set_desired_occupancy(policy.impl_get_desired_occupancy());
  use(chunked(own));
}

}  // namespace teamtune::detail
