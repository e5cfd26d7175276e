#pragma once

#include <cstddef>
#include <cstdint>

namespace teamtune::detail {

/// How memory is compared. A struct is `opaque`: it is compared byte by byte, as are small integers.
enum class Element : std::uint8_t { opaque, byte, int32, int64, float32, float64, long_double };

struct Memory {
  void* data = nullptr;
  std::size_t bytes = 0;
  /// Whether it is for a GPU's kernels to read.
  bool on_device = false;
};

}  // namespace teamtune::detail
