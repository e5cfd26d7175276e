#pragma once

// Kokkos's parallel_for and parallel_reduce, tuned where they stand. Link teamtune::apply, or build against a
// standalone export.
//
// `policy` is a TeamPolicy, RangePolicy or MDRangePolicy, or a count. It is what runs unless the table that
// TEAMTUNE_TABLE names has something faster. Under `teamtune tune -- COMMAND`, these calls make that table.

#include <Kokkos_Core.hpp>
#include <teamtune/detail/site_call.hpp>
#include <teamtune/site.hpp>

namespace teamtune {

/// `options` are any from site.hpp, and `one_per_thread(n)` for a league that depends on team size.
template <class Policy, class Functor, class... Options>
void parallel_for(const detail::SiteLabel& label, const Policy& policy, const Functor& functor,
                  const Options&... options) {
  static_assert((detail::is_site_option<Options> && ...),
                "pass the Views that the kernel changes as teamtune::writes(...)");
  detail::call_site(label.text, policy, detail::at_site(detail::Body<false, const Functor&>{functor, {}}, label.source),
                    options...);
}

/// `rest` is the results or reducers that Kokkos takes, and then any of the same options.
template <class Policy, class Functor, class... Rest>
void parallel_reduce(const detail::SiteLabel& label, const Policy& policy, const Functor& functor, Rest&&... rest) {
  detail::call_site(
      label.text, policy,
      detail::at_site(detail::reduction_body(functor, std::tuple_cat(detail::tie_if_result(rest)...)), label.source),
      rest...);
}

}  // namespace teamtune
