#include "sparse/row_blocks.hpp"

#include <algorithm>
#include <cstdint>

namespace teamtune::kernels {

RowBlocks cut_into_blocks(const std::vector<int>& offsets, int entries) {
  const int rows = static_cast<int>(offsets.size()) - 1;
  // A row that would keep one thread busy long after its team has finished gets a team of its own.
  const int long_row = entries / 4;
  const std::int64_t part = std::int64_t{4} * entries;
  RowBlocks cut;
  bool open = false;
  for (int row = 0; row < rows; ++row) {
    const int first = offsets[row];
    const int length = offsets[row + 1] - first;
    if (length > part) {
      const auto number = static_cast<int>(cut.split_rows.size());
      cut.split_rows.push_back({.row = row, .parts = 0, .parts_done = 0, .sum = 0});
      for (std::int64_t done = 0; done < length; done += part, ++cut.split_rows.back().parts)
        cut.blocks.push_back(
            {number, 0, first + static_cast<int>(done), static_cast<int>(std::min(part, length - done))});
    } else if (open && length <= long_row && cut.blocks.back().entries + length <= entries &&
               cut.blocks.back().rows < entries) {
      ++cut.blocks.back().rows;
      cut.blocks.back().entries += length;
    } else {
      cut.blocks.push_back({row, 1, first, length});
    }
    open = length <= long_row;
  }
  if (cut.split_rows.empty()) return cut;

  // A very long row reaches across all of x. Each part runs when the rows at the diagonal have its stretch in the
  // cache.
  std::ranges::stable_sort(cut.blocks, {}, [&](const RowBlock& block) -> std::int64_t {
    if (block.rows > 0) return block.first_row;
    const int row = cut.split_rows[block.first_row].row;
    return std::int64_t{rows} * (block.first_entry - offsets[row]) / (offsets[row + 1] - offsets[row]);
  });
  return cut;
}

}  // namespace teamtune::kernels
