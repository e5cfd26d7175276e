#pragma once

// How this node's CPUs and caches are laid out. Only the measuring side asks, so applications need no hwloc.

#include <cstddef>
#include <vector>

namespace teamtune {

/// The same CPUs, with those that share a core, a cache or a package side by side.
std::vector<int> by_core(std::vector<int> cpus);

/// The last-level caches of these CPUs together, and at least 32 MiB.
std::size_t last_level_cache_bytes(const std::vector<int>& cpus);

}  // namespace teamtune
