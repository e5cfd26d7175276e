#pragma once

// For a header whose every user needs teamtune's kernels on memory.

#include <teamtune/detail/kokkos_memory.hpp>

namespace teamtune::detail {

[[maybe_unused]] static const bool has_memory = connect(KokkosMemory<>::get());

}  // namespace teamtune::detail
