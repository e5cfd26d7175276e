#pragma once

// A tuned RangePolicy inside an application. Link teamtune::apply.

#include <teamtune/detail/apply.hpp>
#include <teamtune/detail/range_policy.hpp>

namespace teamtune {

/// Calls `launch` once, with `policy` as tuned, or as it is when the choice has nothing legal for it. The schedule and
/// the launch bounds are part of a policy's type, so `launch` takes a `const auto&`.
template <class... Traits, class Launcher>
void with_range_policy(const Choice& choice, const Kokkos::RangePolicy<Traits...>& policy, const Launcher& launch) {
  if (const auto shape = detail::range_shape_for(choice, detail::span_of(policy))) {
    detail::with_range_shape(policy, *shape, launch);
  } else {
    launch(policy);
  }
}

/// The same, looked up in `table()`.
template <class... Traits, class Launcher>
void with_range_policy(std::string_view workload, Query problem, const Kokkos::RangePolicy<Traits...>& policy,
                       const Launcher& launch) {
  with_range_policy(table().lookup(workload, problem), policy, launch);
}

}  // namespace teamtune
