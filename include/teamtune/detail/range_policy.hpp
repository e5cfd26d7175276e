#pragma once

// A RangePolicy as plain data, and in another shape.

#include <teamtune/detail/body.hpp>
#include <teamtune/detail/shapes.hpp>
#include <teamtune/launch_bounds.hpp>

namespace teamtune::detail {

/// The same range, tag, index type, hints, batch size and execution space instance, and nothing else of `policy`.
template <class Schedule, class LaunchBounds, class Policy, class... Tag>
auto range_like(const Policy& policy) {
  if constexpr (sizeof...(Tag) == 0 && !std::is_void_v<typename Policy::work_tag>) {
    return range_like<Schedule, LaunchBounds, Policy, typename Policy::work_tag>(policy);
  } else {
    return Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<typename Policy::index_type>,
#if __has_include(<traits/Kokkos_StaticBatchSizeTrait.hpp>)
                               typename Policy::static_batch_size,
#endif
                               Kokkos::Schedule<Schedule>, LaunchBounds, typename Policy::work_item_property, Tag...>(
        policy.space(), policy.begin(), policy.end());
  }
}

template <class Policy>
Bounds bounds_of() {
  return {Policy::launch_bounds::maxTperB, Policy::launch_bounds::minBperSM};
}

template <class... Traits, class SomeBody, class Options>
Span describe(const Kokkos::RangePolicy<Traits...>& policy, const SomeBody& /*body*/, const SiteConfig& /*config*/,
              const Options& /*options*/) {
  using Policy = Kokkos::RangePolicy<Traits...>;
  Span span{static_cast<std::int64_t>(policy.begin()), static_cast<std::int64_t>(policy.end())};
  span.automatic_chunk_size = static_cast<int>(range_like<Kokkos::Static, Kokkos::LaunchBounds<>>(policy).chunk_size());
  if (const auto chunk_size = static_cast<int>(policy.chunk_size()); chunk_size != span.automatic_chunk_size)
    span.own.chunk_size = chunk_size;
  span.own.is_dynamic = std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>;
  span.own.bounds = bounds_of<Policy>();
  span.tag = tag_of<Policy>();
  span.is_reduction = SomeBody::is_reduction;
  if constexpr (Policy::experimental_contains_desired_occupancy)
    span.own.occupancy = policy.impl_get_desired_occupancy().value();
  return span;
}

/// Calls `use` with `policy` in this shape, whose type depends on the shape.
template <class... Traits, class Use>
void with_shape(const Kokkos::RangePolicy<Traits...>& policy, const Shape& chosen, const Use& use) {
  using Policy = Kokkos::RangePolicy<Traits...>;
  const auto& shape = std::get<RangeShape>(chosen);
  using OwnBounds = typename Policy::launch_bounds;
  if constexpr (heeds_launch_bounds) {
    const auto plain = range_like<Kokkos::Static, OwnBounds>(policy);
    if (shape.bounds != bounds_of<Policy>()) {
      with_bounds(shape.bounds, [&](auto bounds) { use(range_like<Kokkos::Static, decltype(bounds)>(policy)); });
    } else if (shape.occupancy > 0) {
      use(Kokkos::Experimental::prefer(plain, Kokkos::Experimental::DesiredOccupancy(shape.occupancy)));
    } else {
      use(plain);
    }
  } else {
    const auto chunked = [&](auto range) {
      return shape.chunk_size > 0 ? range.set_chunk_size(shape.chunk_size) : range;
    };
    if constexpr (!on_gpu) {
      if (shape.is_dynamic) return use(chunked(range_like<Kokkos::Dynamic, OwnBounds>(policy)));
    }
    use(chunked(range_like<Kokkos::Static, OwnBounds>(policy)));
  }
}

}  // namespace teamtune::detail
