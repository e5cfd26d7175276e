#pragma once

// Follows what each memory space holds, and under which labels.

#include <cstdint>
#include <string_view>

namespace teamtune::tool {

void note_allocation(std::string_view space, std::string_view label, const void* address, std::uint64_t bytes);
/// One that was allocated before the tool was loaded is passed over.
void note_release(const void* address);

}  // namespace teamtune::tool
