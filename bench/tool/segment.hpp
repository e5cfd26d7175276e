#pragma once

#include <link.h>

#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace teamtune::tool {

/// Calls `take` with each loaded segment of the program or library that has this address, and whether it is writable.
template <class Take>
void for_segments_beside(const void* address, Take take) {
  std::pair wanted(reinterpret_cast<std::uintptr_t>(address), &take);
  const auto search = [](dl_phdr_info* object, std::size_t, void* data) {
    const auto [sought, taker] = *static_cast<decltype(wanted)*>(data);
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    bool has_it = false;
    for (const auto& segment : segments)
      has_it =
          has_it || (segment.p_type == PT_LOAD && sought - (object->dlpi_addr + segment.p_vaddr) < segment.p_memsz);
    for (const auto& segment : segments) {
      if (has_it && segment.p_type == PT_LOAD)
        (*taker)(std::span(std::bit_cast<char*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz),
                 (segment.p_flags & PF_W) != 0);
    }
    return has_it ? 1 : 0;
  };
  ::dl_iterate_phdr(search, &wanted);
}

}  // namespace teamtune::tool
