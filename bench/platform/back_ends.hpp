#pragma once

// Back ends as Kokkos numbers them for tools.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <teamtune/detail/backend.hpp>

namespace teamtune {

inline constexpr auto back_end_names = std::to_array<std::string_view>(
    {"Serial", "OpenMP", "Cuda", "HIP", "OpenMPTarget", "HPX", "Threads", "SYCL", "other"});

/// From the device number that comes with a launch.
inline std::string_view back_end_of(std::uint32_t device) {
  return back_end_names.at(std::min<std::size_t>(device >> 24U, back_end_names.size() - 1));
}

inline bool runs_on_host(std::string_view back_end) {
  return back_end == "Serial" || back_end == "OpenMP" || back_end == "Threads" || back_end == "HPX";
}

}  // namespace teamtune
