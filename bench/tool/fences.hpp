#pragma once

// Counts the program's fences, and times the host's wait in them.

#include <cstdint>
#include <string_view>

namespace teamtune::tool {

void open_fence(std::string_view name, std::uint32_t device);
void close_fence();

}  // namespace teamtune::tool
