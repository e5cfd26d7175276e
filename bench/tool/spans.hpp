#pragma once

// Counts and times kernels and copies.

#include "rows.hpp"

namespace teamtune::tool {

void begin_kernel(counters::Kind kind, std::string_view name, const void* launch_id, std::string_view back_end);
void end_kernel();

/// A launch may wait for its kernel, as a reduction does for its result. The wait is no part of the kernel's time.
void begin_fence();
void end_fence();

void begin_copy(std::string_view name, std::uint64_t bytes, bool is_on_device);
void end_copy();

/// Whether work may be under way on a device, and this thread is free to wait for it.
bool can_fence();

}  // namespace teamtune::tool
