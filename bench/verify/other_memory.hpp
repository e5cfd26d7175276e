#pragma once

// The memory of this process that Kokkos has not allocated, and that a CPU's kernel may change: static variables,
// the heap, and the caller's stack.

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace teamtune {

/// The end of each stretch of addresses, by its start.
using Stretches = std::map<std::uintptr_t, std::uintptr_t>;

Stretches writable_mappings();

class OtherMemory {
 public:
  /// Notes what it holds. This thread's stack counts from `frame` up. Throws Skip if it cannot be read.
  explicit OtherMemory(const void* frame);

  /// The writable memory that it leaves out: what other processes share, and the stacks of other threads.
  Stretches unwatched() const;

  /// What has changed since it was last looked at does not count from now on.
  void ignore_changes() { look(true); }
  bool has_changed() { return look(false); }

 private:
  bool look(bool ignores_changes);

  Stretches stretches_;
  Stretches::value_type own_stack_;
  /// One for every 64 bytes, in a mapping of their own. Zero marks those that do not count.
  std::shared_ptr<std::uint32_t> hashes_;
};

}  // namespace teamtune
