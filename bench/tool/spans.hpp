#pragma once

// Counts and times kernels and copies.

#include "rows.hpp"

namespace teamtune::tool {

/// `is_on_device` says that the work may go on after the launch has returned, so that timing it takes two fences.
void begin_kernel(counters::Kind kind, std::string_view name, const void* launch_id, bool is_on_device);
void end_kernel();

void begin_copy(std::string_view name, std::uint64_t bytes, bool is_on_device);
void end_copy();

/// Whether work may be under way on a device, and this thread is free to wait for it.
bool can_fence();

}  // namespace teamtune::tool
