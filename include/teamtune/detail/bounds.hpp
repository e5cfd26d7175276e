#pragma once

#include <array>
#include <optional>
#include <string>

namespace teamtune::detail {

/// The threads that a GPU block of any kernel can have, however many registers it takes.
inline constexpr int threads_for_any_kernel = 256;

/// The two numbers of a Kokkos::LaunchBounds; zeros for none.
struct Bounds {
  unsigned threads = 0;
  unsigned blocks = 0;

  /// "none", or as in "256x2".
  std::string text() const { return threads == 0 ? "none" : std::to_string(threads) + 'x' + std::to_string(blocks); }
  constexpr bool operator==(const Bounds& other) const { return threads == other.threads && blocks == other.blocks; }
  constexpr bool operator!=(const Bounds& other) const { return !(*this == other); }
};

/// Each costs a compilation of the kernel, so there are few. The first makes blocks smaller than Kokkos would. The
/// others hold a thread to 128, 80, 64 and 40 of a multiprocessor's 65536 registers.
inline constexpr std::array<Bounds, 5> tuned_bounds{{{64, 1}, {256, 2}, {256, 3}, {1024, 1}, {512, 3}}};

/// Walks and the teams of sites get only two, or an instrumented build would take over twice as long. One suits kernels
/// that take all the registers they can get, and the other those that wait for memory.
inline constexpr std::array<Bounds, 2> walk_bounds{{{256, 2}, {512, 3}}};

/// The tuned bounds of this name, or none at all for "none". Empty for any other name.
inline std::optional<Bounds> bounds_named(const std::string& name) {
  if (name == "none") return Bounds();
  for (const Bounds& bounds : tuned_bounds) {
    if (bounds.text() == name) return bounds;
  }
  return std::nullopt;
}

}  // namespace teamtune::detail
