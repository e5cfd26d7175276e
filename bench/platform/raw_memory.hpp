#pragma once

// Kernels on memory whose View we do not have, declared without Kokkos. Each has finished when it returns.

#include <cstdint>
#include <memory>
#include <string>
#include <teamtune/detail/site.hpp>

namespace teamtune {

using detail::Element;
using detail::Memory;

inline bool is_real(Element element) { return element >= Element::float32; }

/// Owns what `memory` points to.
struct RawBuffer {
  Memory memory;
  std::shared_ptr<void> owner;
};

/// Not initialised. Throws when it does not fit.
RawBuffer allocate_buffer(std::size_t bytes, bool on_device);
/// On the host, where a GPU copies to and from it fastest.
RawBuffer allocate_pinned(std::size_t bytes);

/// As many bytes as `to` has.
void copy_memory(const Memory& to, const Memory& from);

/// Writes to each cache line of the host's memory without changing it, so that it is in this core's cache alone.
inline void rewrite_lines(const Memory& memory) {
  constexpr std::size_t line = 64;
  volatile char* const bytes = static_cast<char*>(memory.data);
  for (std::size_t at = 0; at < memory.bytes && !memory.on_device; at += line) bytes[at] = bytes[at];
}

std::uint64_t checksum(const Memory& memory);

/// How far a number may be from what it should be.
struct Allowance {
  double relative = 0;
  double absolute = 0;
};

// The two sides of a comparison are both on the device, or both on the host. Neither is of long doubles, which
// a GPU does not have.

/// What is wrong with `actual`, which has this label; empty when nothing is.
std::string find_mismatch(const std::string& label, const Memory& actual, const Memory& expected, Element element,
                          const Allowance& allowance);

/// Among floating-point numbers that are finite on both sides.
double largest_difference(const Memory& actual, const Memory& expected, Element element);

}  // namespace teamtune
