#include "platform/process/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <set>
#include <teamtune/errors.hpp>

#include "support/files.hpp"

namespace teamtune {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology load_topology() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw RunError("cannot start hwloc: " + system_error_text());
  Topology topology(handle, hwloc_topology_destroy);
  if (hwloc_topology_load(handle) != 0)
    throw RunError("hwloc cannot read this node's topology: " + system_error_text());
  return topology;
}

}  // namespace

std::vector<int> by_core(std::vector<int> cpus) {
  const Topology topology = load_topology();
  std::ranges::stable_sort(cpus, {}, [&](int cpu) {
    const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(topology.get(), cpu);
    return unit != nullptr ? unit->logical_index : std::numeric_limits<unsigned>::max();
  });
  return cpus;
}

std::size_t last_level_cache_bytes(const std::vector<int>& cpus) {
  const Topology topology = load_topology();
  std::set<const hwloc_obj*> caches;
  for (const int cpu : cpus) {
    const hwloc_obj* outermost = nullptr;
    for (const hwloc_obj* part = hwloc_get_pu_obj_by_os_index(topology.get(), cpu); part != nullptr;
         part = part->parent) {
      if (hwloc_obj_type_is_dcache(part->type) != 0) outermost = part;
    }
    if (outermost != nullptr) caches.insert(outermost);
  }
  std::size_t bytes = 0;
  for (const hwloc_obj* cache : caches) bytes += cache->attr->cache.size;
  // Virtual machines may report no caches, or a share of one.
  return std::max(bytes, std::size_t{32} << 20U);
}

}  // namespace teamtune
