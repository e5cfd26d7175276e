#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace teamtune::tool {

/// All the constants, or all the variables, of the program or library that has this address. Empty when none has it.
inline std::span<char> segment_around(const void* address) {
  std::span<char> found(static_cast<char*>(const_cast<void*>(address)), 0);
  const auto search = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& result = *static_cast<std::span<char>*>(data);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(result.data()) - (object->dlpi_addr + segment.p_vaddr);
      if (segment.p_type != PT_LOAD || offset >= segment.p_memsz) continue;
      result = {result.data() - offset, segment.p_memsz};
      return 1;
    }
    return 0;
  };
  ::dl_iterate_phdr(search, &found);
  return found;
}

}  // namespace teamtune::tool
