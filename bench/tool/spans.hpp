#pragma once

// Counts and times kernels and regions.

#include "rows.hpp"

namespace teamtune::tool {

/// `is_on_device` says that the work may go on after the launch has returned, so that timing it takes two fences.
void begin_kernel(tally::Kind kind, std::string_view name, bool is_on_device);
void end_kernel();

void begin_region(std::string_view name);
void end_region();

}  // namespace teamtune::tool
