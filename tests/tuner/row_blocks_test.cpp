#include "sparse/row_blocks.hpp"

#include <algorithm>

#include "support.hpp"

namespace teamtune::test {
namespace {

using kernels::RowBlock;

TEST(RowBlocks, HoldEveryRowAndEntryOfAnyMatrixOnce) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<int> offsets{0};
    for (auto rows = 1 + (random() % 40); rows > 0; --rows)
      offsets.push_back(offsets.back() + static_cast<int>(random() % (random() % 8 == 0 ? 300 : 5)));
    const int entries = 1 + static_cast<int>(random() % 32);

    const kernels::RowBlocks cut = kernels::cut_into_blocks(offsets, entries);

    std::vector<int> row_uses(offsets.size() - 1);
    std::vector<int> entry_uses(offsets.back());
    std::vector<int> parts(cut.split_rows.size());
    for (const RowBlock& block : cut.blocks) {
      const int row = block.rows > 0 ? block.first_row : cut.split_rows.at(block.first_row).row;
      ASSERT_GE(block.first_entry, offsets[row]);
      ASSERT_LE(block.first_entry + block.entries, offsets[row + std::max(block.rows, 1)]);
      ASSERT_TRUE(block.rows <= 1 || block.entries <= entries) << "its products must fit in scratch";
      for (int i = 0; i < block.rows; ++i) ++row_uses[row + i];
      for (int i = 0; i < block.entries; ++i) ++entry_uses[block.first_entry + i];
      if (block.rows == 0) ++parts[block.first_row];
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
      ASSERT_EQ(parts[i], cut.split_rows[i].parts);
      ++row_uses[cut.split_rows[i].row];
    }
    ASSERT_THAT(row_uses, testing::Each(1));
    ASSERT_THAT(entry_uses, testing::Each(1));
  }
}

TEST(RowBlocks, SpreadAVeryLongRowAmongTheOthers) {
  // A row of 32 entries, and then seven of one.
  const auto cut = kernels::cut_into_blocks({0, 32, 33, 34, 35, 36, 37, 38, 39}, 2);

  std::vector<int> rows(cut.blocks.size());
  std::ranges::transform(cut.blocks, rows.begin(), &RowBlock::rows);
  EXPECT_THAT(rows, testing::ElementsAre(0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1));
}

}  // namespace
}  // namespace teamtune::test
