#pragma once

// Times regions and profile sections. The time of either is that for which it is open at least once.

#include <cstdint>
#include <string_view>

namespace teamtune::tool {

void push_region(std::string_view name);
void pop_region();

std::uint32_t create_section(std::string_view name);
void start_section(std::uint32_t number);
void stop_section(std::uint32_t number);
void destroy_section(std::uint32_t number);

/// For when the program ends in good order.
void close_all();

}  // namespace teamtune::tool
