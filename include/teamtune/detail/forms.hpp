#pragma once

// The launches that a kernel is compiled for besides those of its own policy: walks, and HintLightWeight.

#include <teamtune/detail/cpu_walk.hpp>
#include <teamtune/detail/gpu_walk.hpp>

namespace teamtune::detail {

template <class Policy>
inline constexpr bool is_range_policy = false;
template <class... Traits>
inline constexpr bool is_range_policy<Kokkos::RangePolicy<Traits...>> = true;

template <class Policy>
inline constexpr bool is_team_policy = false;
template <class... Traits>
inline constexpr bool is_team_policy<Kokkos::TeamPolicy<Traits...>> = true;

/// HPX launches in the background, and a walk on a CPU refers to the caller's functor.
#ifdef KOKKOS_ENABLE_HPX
inline constexpr bool back_end_walks = on_gpu;
#else
inline constexpr bool back_end_walks = true;
#endif

template <class SomeBody>
constexpr bool can_walk() {
  using Functor = typename SomeBody::Functor;
  if constexpr (!back_end_walks || !std::is_class_v<Functor> || (SomeBody::is_reduction && std::is_final_v<Functor>)) {
    return false;
  } else if constexpr (!SomeBody::is_reduction) {
    return true;
  } else {
    return SomeBody::result_count == 1 || (SomeBody::result_count > 1 && !has_reduction_members<Functor>());
  }
}

/// From 512 bytes on, with the policy and a reducer, Kokkos passes a functor through constant memory.
template <class Functor>
inline constexpr bool is_large_functor = sizeof(Functor) >= 384;

template <class Policy>
inline constexpr bool is_hinted =
    (Policy::work_item_property::value & Kokkos::Experimental::WorkItemProperty::HintLightWeight_t::value) != 0;

template <class Result>
constexpr bool stays_on_device() {
  if constexpr (Kokkos::is_reducer<Result>::value) {
    return stays_on_device<typename Result::result_view_type>();
  } else if constexpr (Kokkos::is_view<Result>::value) {
    return Kokkos::SpaceAccessibility<ExecutionSpace, typename Result::memory_space>::accessible;
  } else {
    return std::is_same_v<Result, NoResult>;
  }
}

template <class Policy, class SomeBody>
constexpr Forms forms_of() {
  using Functor = typename SomeBody::Functor;
  constexpr bool is_team = is_team_policy<Policy>;
  constexpr bool is_large = is_large_functor<Functor> && sizeof(Functor) <= largest_argument;
  constexpr bool has_own_traits =
      Policy::launch_bounds::maxTperB > 0 || Policy::experimental_contains_desired_occupancy;
  Forms forms;
  if (SomeBody::place == Place::asked) return forms;
  forms.has_walk = !is_team && can_walk<SomeBody>();
  if constexpr (!is_team && can_walk<SomeBody>() && SomeBody::place != Place::asked)
    forms.has_blocks = has_own_kernel<typename Policy::work_tag, SomeBody>();
  forms.has_simd = forms.has_walk && !on_gpu && !SomeBody::is_reduction;
  forms.has_bounds =
      heeds_launch_bounds && (is_team ? SomeBody::place >= Place::site && !has_own_traits : forms.has_walk);
  // A loop's walk gets its functor in that way already.
  forms.has_hint = heeds_launch_bounds && is_large && Policy::work_item_property::value == 0 &&
                   (is_team ? SomeBody::place >= Place::site : SomeBody::is_reduction || !forms.has_walk);
  forms.may_wait = (is_large_functor<Functor> && !is_hinted<Policy>) || !stays_on_device<ResultOf<SomeBody>>();
  forms.has_every_range = SomeBody::place != Place::instrumented;
  return forms;
}

template <class Policy>
auto hinted(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Policy>
constexpr int rank_of() {
  if constexpr (is_range_policy<Policy>) {
    return 1;
  } else {
    return Policy::rank;
  }
}

template <class Policy>
constexpr bool has_left_order() {
  if constexpr (rank_of<Policy>() == 1) {
    return true;
  } else {
    return static_cast<int>(Policy::inner_direction) == static_cast<int>(Kokkos::Iterate::Left);
  }
}

template <class Policy>
[[gnu::noinline]] Cells cells_of(const Policy& policy) {
  constexpr int rank = rank_of<Policy>();
  Cells cells;
  cells.rank = rank;
  if constexpr (is_range_policy<Policy>) {
    cells.lower[0] = static_cast<std::int64_t>(policy.begin());
    cells.extent[0] = static_cast<std::int64_t>(policy.end()) - cells.lower[0];
  } else {
    for (int i = 0; i < rank; ++i) {
      cells.lower[i] = policy.m_lower[i];
      cells.extent[i] = policy.m_upper[i] - policy.m_lower[i];
    }
  }
  return cells;
}

/// False, with nothing launched, when the walk cannot count the policy's cells.
/// `Functor` is deduced from here on: nvcc would spell `SomeBody::Functor` in a kernel's stub, which it cannot do with
/// a `configured` lambda in that name.
template <class Policy, class SomeBody, class Functor>
bool launch_walk(const std::string& label, const Policy& policy, Walk walk, const SomeBody& body,
                 const Functor& functor) {
  constexpr int rank = rank_of<Policy>();
  Cells cells = cells_of(policy);
  if (!order_cells(cells, walk, on_gpu, SomeBody::is_reduction)) return false;
  std::string own_name;
  if (label.empty() && Kokkos::Tools::profileLibraryLoaded()) own_name = unlabelled_name<Policy, SomeBody>();
  const std::string& name = label.empty() ? own_name : label;
  // The functor gets the type of index that Kokkos gives it, which a generic one can tell.
  using Index = typename Policy::index_type;
  using Tag = typename Policy::work_tag;
  if constexpr (on_gpu) {
    walk_on_gpu<Index, Tag, rank>(name, policy.space(), cells, walk, body, functor);
  } else {
    using CpuIndex = std::conditional_t<is_range_policy<Policy>, Index, decltype(Index() + std::int64_t())>;
    walk_on_cpu<CpuIndex, Tag, rank, has_left_order<Policy>()>(name, policy.space(), cells, walk, body, functor);
  }
  return true;
}

}  // namespace teamtune::detail
