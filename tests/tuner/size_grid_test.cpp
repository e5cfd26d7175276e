#include "search/size_grid.hpp"

#include <random>

#include "support.hpp"

namespace teamtune::test {
namespace {

std::vector<Settings> doublings(int down, int across) {
  std::vector<Settings> sizes;
  for (int i = 0; i < down; ++i) {
    for (int j = 0; j < across; ++j) sizes.push_back({{"rows", 3 << i}, {"cols", 1 << j}});
  }
  return sizes;
}

// The sizes that are tuned, when winners lose by half on each other unless they are the same.
std::vector<std::size_t> refined(const SizeGrid& grid, const std::vector<int>& winner_at) {
  std::vector<std::size_t> tuned;
  std::vector<bool> taken(winner_at.size());
  for (std::vector<std::size_t> next = grid.corners(); !next.empty();) {
    for (const std::size_t size : next) {
      EXPECT_FALSE(taken.at(size));
      taken.at(size) = true;
      tuned.push_back(size);
    }
    std::vector<SizeGrid::Gap> gaps = grid.gaps(tuned, taken);
    for (SizeGrid::Gap& gap : gaps) gap.loss = winner_at[gap.a] == winner_at[gap.b] ? 0 : 0.5;
    next = grid.worth_adding(gaps, std::min<std::size_t>(2, grid.most() - tuned.size()));
  }
  return tuned;
}

TEST(SizeGrid, BeginsAtItsCornersAndEndsThereWhenOneConfigWins) {
  EXPECT_THAT(refined(SizeGrid(doublings(3, 4)), std::vector<int>(12)), testing::UnorderedElementsAre(0, 3, 8, 11));
  EXPECT_THAT(refined(SizeGrid(doublings(1, 1)), {0}), testing::ElementsAre(0));
}

TEST(SizeGrid, FindsWhereTheWinnerChangesAlongOneAxis) {
  const SizeGrid grid(doublings(17, 1));
  for (std::size_t change = 1; change < 17; ++change) {
    std::vector<int> winner_at(change);
    winner_at.resize(17, 1);
    const std::vector<std::size_t> tuned = refined(grid, winner_at);
    EXPECT_THAT(tuned, testing::IsSupersetOf({change - 1, change}));
    EXPECT_EQ(tuned.size(), 6);
  }
}

TEST(SizeGrid, NeverTakesMoreThanItsShareNorASizeTwice) {
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    const std::vector<Settings> sizes =
        doublings(1 + static_cast<int>(random() % 7), 1 + static_cast<int>(random() % 7));
    std::vector<int> winner_at(sizes.size());
    for (int& winner : winner_at) winner = static_cast<int>(random() % 4);
    EXPECT_LE(refined(SizeGrid(sizes), winner_at).size(), std::max<std::size_t>(5, sizes.size() / 2));
  }
}

TEST(SizeGrid, PassesOverALossThatIsTooSmallToMatter) {
  const SizeGrid grid(doublings(9, 1));
  const std::vector<SizeGrid::Gap> gaps{{.a = 0, .b = 4, .middle = 2, .loss = 0.02},
                                        {.a = 4, .b = 6, .middle = 5, .loss = 0.05},
                                        {.a = 6, .b = 8, .middle = 7, .loss = 0.3}};
  EXPECT_THAT(grid.worth_adding(gaps, 3), testing::ElementsAre(7, 5));
}

}  // namespace
}  // namespace teamtune::test
