#pragma once

// Times regions and profile sections. The time of either is that for which it is open at least once.

#include <cstdint>
#include <string_view>

namespace teamtune::tool {

void push_region(std::string_view name);
void pop_region();

std::uint32_t create_section(std::string_view name);
/// Starts or stops it.
void run_section(std::uint32_t number, bool is_started);
void destroy_section(std::uint32_t number);

/// For when the program ends in good order.
void close_all();

}  // namespace teamtune::tool
