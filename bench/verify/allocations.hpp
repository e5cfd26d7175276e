#pragma once

// All the memory that Kokkos has allocated, as it reports that to a tool.

#include <map>
#include <mutex>
#include <string>

#include "platform/raw_memory.hpp"

namespace teamtune {

/// The label of memory straight from a memory space. It is Kokkos's own, or else like any that Kokkos has not
/// allocated.
inline constexpr std::string_view unlabelled_memory = "[unlabeled]";

struct Allocation {
  std::string label;
  /// Tells it from a later one at the same address.
  std::uint64_t serial;
  /// Without the header of a View.
  Memory memory;
  /// Kokkos's own, such as its scratch, which any launch may change. An empty View is nothing but Kokkos's header.
  bool is_internal = false;
  /// The host's object by which Kokkos counts a View's copies; null for memory straight from a memory space.
  const void* record = nullptr;
  Element element = Element::opaque;
};

/// Those that kernels can reach. No other thread can free one while this lives.
class Allocations {
 public:
  /// Throws Skip if Views are not tracked.
  Allocations();

  /// By the address that Kokkos has reported.
  const std::map<std::uintptr_t, Allocation>& all() const { return *all_; }
  /// The one that this number points into; null if there is none.
  const Allocation* find(std::uintptr_t address) const;

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  const std::map<std::uintptr_t, Allocation>* all_;
};

}  // namespace teamtune
