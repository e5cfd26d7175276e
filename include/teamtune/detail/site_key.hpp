#pragma once

#include <cstdint>
#include <teamtune/detail/kernel_type.hpp>
#include <teamtune/detail/shapes.hpp>

namespace teamtune::detail {

/// Launches under this factor from a problem share its entry.
inline constexpr double shared_size_factor = 1.5;

/// All that the answer for a launch depends on, besides its label.
struct SiteKey {
  const KernelType* kernel = nullptr;
  PerDimension sizes{};
  /// A hash of the caller's own shape, scratch sizes and options.
  std::uint64_t details = 0;

  void add(std::uint64_t detail) { sign(details, detail); }
};

/// To five significant bits, so that a size which drifts keeps the answer that it had.
inline std::int64_t rounded_size(std::int64_t size) {
  constexpr int kept_bits = 5;
  if (size < (1 << kept_bits)) return size;
  const std::int64_t step = std::int64_t{1} << (64 - __builtin_clzll(size) - kept_bits);
  return (size + (step / 2)) & ~(step - 1);
}

}  // namespace teamtune::detail
