#include <gmock/gmock.h>

#include <cstdlib>

#include "mpi/exchange/trial.hpp"
#include "platform/process/topology.hpp"

namespace teamtune::test {
namespace {

// Two packages of two cores. Linux numbers a core's second thread after all first ones.
class Topology : public testing::Test {
 protected:
  void SetUp() override {
    ::setenv("HWLOC_SYNTHETIC", "pack:2 l3:1(size=67108864) core:2 pu:2(indexes=0,4,1,5,2,6,3,7)", 1);
  }
  void TearDown() override { ::unsetenv("HWLOC_SYNTHETIC"); }
};

TEST_F(Topology, PutsTheThreadsOfACoreSideBySide) {
  EXPECT_THAT(by_core({0, 1, 2, 4, 5, 7, 99}), testing::ElementsAre(0, 4, 1, 5, 2, 7, 99));
}

TEST_F(Topology, CountsEachLastLevelCacheOnce) {
  EXPECT_EQ(last_level_cache_bytes({0, 1, 4}), 64U << 20U);
  EXPECT_EQ(last_level_cache_bytes({0, 1, 7}), 128U << 20U);
}

// An exchange of 4 s and a kernel of 10 s.
TEST(HiddenShare, IsNoneInTurnAndAllWhenOnlyTheKernelShows) {
  EXPECT_EQ(hidden_share(4, 10, 14), 0);
  EXPECT_EQ(hidden_share(4, 10, 13), 0.25);
  EXPECT_EQ(hidden_share(4, 10, 10), 1);
  EXPECT_EQ(hidden_share(4, 10, 16), -0.5);
}

}  // namespace
}  // namespace teamtune::test
