#pragma once

// A tuned RangePolicy inside an application. Link teamtune::apply.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/kernel.hpp>

namespace teamtune {

/// Calls `launch` once, with `policy` as tuned, or as it is when the choice has nothing legal for it. The schedule and
/// the launch bounds are part of a policy's type, so `launch` takes a `const auto&`.
template <class... Traits, class Launcher>
void with_range_policy(const Choice& choice, const Kokkos::RangePolicy<Traits...>& policy, const Launcher& launch) {
  const detail::NoWork none;
  const detail::Shape shape =
      detail::shape_for(choice, policy, detail::Body<false, const detail::NoWork&>{none, std::tuple<>()});
  const auto* const range = std::get_if<detail::RangeShape>(&shape);
  range != nullptr ? detail::with_shape<detail::copy::all>(policy, *range, launch) : static_cast<void>(launch(policy));
}

/// The same, looked up in `table()`.
template <class... Traits, class Launcher>
void with_range_policy(std::string_view workload, Query problem, const Kokkos::RangePolicy<Traits...>& policy,
                       const Launcher& launch) {
  with_range_policy(table().lookup(workload, problem), policy, launch);
}

}  // namespace teamtune
