#pragma once

#include <string>
#include <teamtune/records.hpp>

namespace teamtune {

/// A config with a `launch_form` as plain Kokkos, in place of a launch with the caller's `label`, `policy`, `functor`
/// and any `result`. `rank` is that of an MDRangePolicy, and zero for a RangePolicy.
std::string form_statements(const Measurement& finalist, int rank);

}  // namespace teamtune
