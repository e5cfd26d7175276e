#pragma once

// Kernels on memory whose View we do not have. Each has finished when it returns.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <teamtune/detail/memory.hpp>
#include <vector>

namespace teamtune {

using detail::Compared;
using detail::Element;
using detail::Memory;

inline bool is_real(Element element) { return element >= Element::float32; }

/// Calls `use` with a zero of a real element's type.
template <class Use>
auto with_number_type(Element element, const Use& use) {
  if (element == Element::long_double) return use(0.0L);
  return element == Element::float32 ? use(0.0F) : use(0.0);
}

/// The same for any element.
template <class Use>
auto with_element_type(Element element, const Use& use) {
  if (is_real(element)) return with_number_type(element, use);
  if (element == Element::int64) return use(std::int64_t{0});
  if (element == Element::uint64) return use(std::uint64_t{0});
  if (element == Element::int32) return use(std::int32_t{0});
  return element == Element::uint32 ? use(std::uint32_t{0}) : use(std::uint8_t{0});
}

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

std::vector<std::int64_t> checksums(const std::vector<Memory>& parts);
inline std::int64_t checksum(const Memory& memory) { return checksums({memory}).front(); }

detail::ViewRecord read_record(const void* record);

/// A function that pushes everything out of the last-level cache, whose size on a CPU is `host_cache_bytes`.
std::function<void()> make_cache_flush(std::size_t host_cache_bytes);

/// Makes every element wrong.
void poison(const Compared& compared);
/// These two are the passes of their names.
void spoil(const Compared& compared);
std::int64_t spoil_where_equal(const Compared& compared);

/// What is wrong with the output, which has this label; empty when nothing is.
std::string find_mismatch(const std::string& label, const Compared& compared);

/// Among the finite elements that pass.
double largest_difference(const Compared& compared);

}  // namespace teamtune
