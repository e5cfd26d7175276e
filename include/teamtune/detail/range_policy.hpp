#pragma once

#include <teamtune/detail/pattern.hpp>
#include <teamtune/detail/range_kind.hpp>
#include <teamtune/launch_bounds.hpp>

namespace teamtune::detail {

/// The same range, tag, index type, hints and execution space instance, and nothing else of `policy`.
template <class Schedule, class LaunchBounds, class Policy>
auto range_like(const Policy& policy) {
  using Index = Kokkos::IndexType<typename Policy::index_type>;
  using Hints = typename Policy::work_item_property;
  using Tag = typename Policy::work_tag;
  if constexpr (std::is_void_v<Tag>) {
    return Kokkos::RangePolicy<ExecutionSpace, Index, Kokkos::Schedule<Schedule>, LaunchBounds, Hints>(
        policy.space(), policy.begin(), policy.end());
  } else {
    return Kokkos::RangePolicy<ExecutionSpace, Index, Kokkos::Schedule<Schedule>, LaunchBounds, Hints, Tag>(
        policy.space(), policy.begin(), policy.end());
  }
}

template <class Policy>
Bounds bounds_of() {
  return {Policy::launch_bounds::maxTperB, Policy::launch_bounds::minBperSM};
}

template <class Policy>
Span span_of(const Policy& policy, bool is_reduction = false) {
  require_default_space<Policy>();
  Span span{static_cast<std::int64_t>(policy.begin()), static_cast<std::int64_t>(policy.end())};
  span.automatic_chunk_size = static_cast<int>(range_like<Kokkos::Static, Kokkos::LaunchBounds<>>(policy).chunk_size());
  if (const auto chunk_size = static_cast<int>(policy.chunk_size()); chunk_size != span.automatic_chunk_size)
    span.own.chunk_size = chunk_size;
  span.own.is_dynamic = std::is_same_v<typename Policy::schedule_type::type, Kokkos::Dynamic>;
  span.own.bounds = bounds_of<Policy>();
  span.tag = tag_of<Policy>();
  span.is_reduction = is_reduction;
  if constexpr (Policy::experimental_contains_desired_occupancy)
    span.own.occupancy = policy.impl_get_desired_occupancy().value();
  return span;
}

/// Calls `use` with `policy` in this shape, whose type depends on the shape.
template <class Policy, class Use>
void with_range_shape(const Policy& policy, const RangeShape& shape, const Use& use) {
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
