#pragma once

#include <string>

namespace teamtune {

/// Throws InputError, naming `what`, when `bytes` more do not fit in the host's memory. Needs no Kokkos.
void require_host_memory(const std::string& what, double bytes);

/// The same for the memory of the default execution space.
void require_memory(const std::string& what, double bytes);

}  // namespace teamtune
