#pragma once

// A sparse matrix's rows, with the long ones split so that no worker has much more to do than another.

#include <vector>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

/// Every `stride`th entry of a stretch of one row.
struct Strand {
  /// The row, or its complement where the row has other strands too.
  int target;
  int first_entry;
  int stride;
  int entries;
};

struct Strands {
  /// Those of the long rows come first, next to others with columns in the same range. Then come the whole rows.
  std::vector<Strand> all;
  std::size_t of_long_rows = 0;
  std::vector<int> long_rows;
};

/// A long row is cut into stretches, each of which is dealt out to `ways` strands in a row. That may be up to 32.
/// Strands that are each for several `lanes` are so many times as long.
Strands split_into_strands(const Csr& csr, int ways, int lanes = 1);

/// What falls to one of the lanes that share a strand.
inline Strand share_of(const Strand& strand, int lane, int lanes) {
  if (lane >= strand.entries) return {};
  return {strand.target, strand.first_entry + (lane * strand.stride), strand.stride * lanes,
          ((strand.entries - lane - 1) / lanes) + 1};
}

}  // namespace teamtune::kernels
