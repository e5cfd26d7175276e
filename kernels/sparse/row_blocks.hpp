#pragma once

// A sparse matrix cut into blocks of about the same number of entries.

#include <vector>

namespace teamtune::kernels {

/// A team's work: some short rows, or all or part of one long row.
struct alignas(16) RowBlock {
  /// For part of a row, the number of its SplitRow.
  int first_row;
  /// Zero for part of a row.
  int rows;
  int first_entry;
  int entries;
};

/// Where the parts of a very long row meet.
struct SplitRow {
  int row;
  int parts;
  /// These two are zero between products.
  int parts_done;
  double sum;
};

struct RowBlocks {
  std::vector<RowBlock> blocks;
  std::vector<SplitRow> split_rows;
};

/// Short rows share blocks of up to `entries`. A long row has a block of its own, and a very long one has several.
RowBlocks cut_into_blocks(const std::vector<int>& offsets, int entries);

}  // namespace teamtune::kernels
