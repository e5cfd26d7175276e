#pragma once

#include <teamtune/settings.hpp>

#include "platform/runtime.hpp"

namespace teamtune {

/// The CPU, thread binding, compiler and a digest of this program. Needs no Kokkos.
Settings build_facts();

/// The same with the back end.
Settings build_facts(const Backend& device);

}  // namespace teamtune
