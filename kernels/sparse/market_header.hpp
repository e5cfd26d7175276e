#pragma once

#include <cstdint>

#include "sparse/lines.hpp"

namespace teamtune::kernels {

/// What the banner and the line of sizes of a Matrix Market file say.
struct Header {
  /// The array format, which lists the values column by column with no rows and columns.
  bool is_dense = false;
  bool has_values = true;
  /// What an entry's mirror image is multiplied by; zero when it has none.
  double mirror = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// In the file.
  std::int64_t entries = 0;
};

/// Throws InputError, also for a matrix that is over the limits or would not fit in memory.
Header read_header(Lines& lines);

}  // namespace teamtune::kernels
