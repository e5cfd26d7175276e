#pragma once

#include <string_view>

#include "platform/tally.hpp"

namespace teamtune::tool {

/// What the library for the tuning hooks adds to the callbacks. All are null in the one that only counts.
struct Listener {
  /// Gets the address of one of Kokkos's own variables.
  void (*on_start)(void* inside_kokkos) = nullptr;
  void (*on_begin)(std::string_view name, tally::Kind kind, std::string_view back_end) = nullptr;
  void (*on_end)() = nullptr;
};

inline constinit Listener listener;

}  // namespace teamtune::tool
