#include "sparse/steps.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "sparse/strands.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

using kernels::Csr;
using kernels::step_entries;
using kernels::Steps;
using Triplets = std::vector<std::tuple<int, int, double>>;

// Columns are within `reach` of the diagonal. Some rows are empty, and a few are long.
Csr random_matrix(std::mt19937& random, int reach) {
  Csr csr;
  const int rows = 1 + static_cast<int>(random() % 300);
  csr.cols = rows + reach;
  for (int row = 0; row < rows; ++row) {
    std::set<int> columns;
    for (auto k = random() % (random() % 50 == 0 ? 2500 : 7); k > 0; --k)
      columns.insert(row + static_cast<int>(random() % reach));
    for (const int column : columns) {
      csr.columns.push_back(column);
      csr.values.push_back(static_cast<double>(csr.columns.size()));
    }
    csr.offsets.push_back(static_cast<int>(csr.columns.size()));
  }
  return csr;
}

Triplets triplets_of(const Csr& csr) {
  Triplets triplets;
  for (int row = 0; row < csr.rows(); ++row) {
    for (int i = csr.offsets[row]; i < csr.offsets[row + 1]; ++i)
      triplets.emplace_back(row, csr.columns[i], csr.values[i]);
  }
  return triplets;
}

template <class Code>
int target_of(const Steps<Code>& steps, int strand) {
  return steps.targets.empty() ? strand : steps.targets.at(strand);
}

// Read as the kernels read them. `bits` is zero for slices, and only they have several lanes.
template <class Code>
Triplets triplets_of(const Steps<Code>& steps, unsigned bits, int lanes) {
  Triplets triplets;
  for (std::size_t group = 0; group + 1 < steps.groups.size(); ++group) {
    for (int at = steps.groups[group].step * step_entries; at < steps.groups[group + 1].step * step_entries; ++at) {
      const Code code = steps.codes[at];
      if (code == kernels::no_entry<Code>) continue;
      const int strand =
          steps.groups[group].strand + (bits == 0 ? at % step_entries / lanes : static_cast<int>(code % (1U << bits)));
      EXPECT_LT(strand, steps.groups[group + 1].strand);
      const int target = target_of(steps, strand);
      triplets.emplace_back(std::max(target, ~target), steps.first_columns[at / step_entries] + (code >> bits),
                            steps.values[at]);
    }
  }
  std::ranges::sort(triplets);
  return triplets;
}

// Each row must be stored by one strand, or else be zeroed for its strands to add to.
template <class Code>
void expect_same_matrix(const Steps<Code>& steps, unsigned bits, int lanes, const Csr& csr) {
  EXPECT_EQ(triplets_of(steps, bits, lanes), triplets_of(csr));
  std::vector<int> writes(csr.rows());
  for (const int row : steps.long_rows) ++writes.at(row);
  for (int strand = 0; strand < steps.groups.back().strand; ++strand) {
    const int target = target_of(steps, strand);
    if (target >= 0) ++writes.at(target);
    EXPECT_TRUE(target >= 0 || std::ranges::binary_search(steps.long_rows, ~target));
  }
  EXPECT_THAT(writes, testing::Each(1));
}

TEST(Steps, SlicesHoldAnyMatrixInTheNarrowestCodes) {
  std::mt19937 random(5);
  std::set<std::size_t> widths;
  for (int round = 0; round < 60; ++round) {
    const Csr csr = random_matrix(random, std::array{40, 3000, 1'000'000'000}.at(round % 3));
    const int lanes = round % 2 == 0 ? 1 : 2 << (random() % 5);

    const auto slices = kernels::cut_into_slices(csr, lanes);

    ASSERT_TRUE(slices.has_value());
    std::visit([&](const auto& steps) { expect_same_matrix(steps, 0, lanes, csr); }, slices.value());
    widths.insert(slices.value().index());
  }
  EXPECT_EQ(widths.size(), 3U);
}

TEST(Steps, ARowIsSplitOnlyIfItIsLongBesideTheOthers) {
  const auto long_rows = [](const std::vector<int>& lengths) {
    Csr csr;
    csr.cols = std::ranges::max(lengths);
    for (const int length : lengths) {
      for (int column = 0; column < length; ++column) csr.columns.push_back(column);
      csr.offsets.push_back(static_cast<int>(csr.columns.size()));
    }
    return kernels::split_into_strands(csr, step_entries).long_rows;
  };
  EXPECT_THAT(long_rows({200, 300, 250}), testing::IsEmpty());
  EXPECT_THAT(long_rows({2, 300, 3, 128}), testing::ElementsAre(1));
  EXPECT_THAT(long_rows({600, 500}), testing::ElementsAre(0));
}

TEST(Steps, BandsHoldAnyMatrixAndFitInScratch) {
  std::mt19937 random(6);
  for (int round = 0; round < 60; ++round) {
    const Csr csr = random_matrix(random, std::array{40, 3000, 1'000'000'000}.at(round % 3));
    const int most_strands = 1 + static_cast<int>(random() % 200);

    const auto bands = kernels::cut_into_bands(csr, most_strands, 1 + static_cast<int>(random() % 9));

    ASSERT_TRUE(bands.has_value());
    const auto& groups = bands.value().groups;
    expect_same_matrix(bands.value(), kernels::strand_bits, 1, csr);
    for (std::size_t i = 1; i < groups.size(); ++i) ASSERT_LE(groups[i].strand - groups[i - 1].strand, most_strands);
  }
}

TEST(Steps, AMatrixThatWouldBeMostlyPaddingHasNoSlices) {
  Csr csr;
  csr.cols = 128;
  for (int row = 0; row < 256 * 100; ++row) {
    for (int column = 0; column < (row % 256 == 0 ? 128 : 0); ++column) csr.columns.push_back(column);
    csr.offsets.push_back(static_cast<int>(csr.columns.size()));
  }
  csr.values.resize(csr.columns.size(), 1);

  EXPECT_FALSE(kernels::cut_into_slices(csr, 1).has_value());
}

}  // namespace
}  // namespace teamtune::test
