#include "compare/renames.hpp"

#include <algorithm>

#include "support.hpp"

namespace teamtune::test {
namespace {

using Labels = std::vector<std::string>;

// Kernel number n of a side takes 2 to the n seconds. Gives "name: seconds and seconds" for each row of both sides.
Labels pairs_of(const Labels& before, const Labels& after) {
  std::array<LaunchResults, 2> sides;
  for (std::size_t side = 0; const Labels& labels : {before, after}) {
    for (double seconds = 0.5; const std::string& label : labels)
      sides.at(side).observations.push_back({.name = label, .seconds = seconds *= 2, .subject = Subject::kernel});
    ++side;
  }
  pair_renamed_kernels(sides);
  Labels pairs;
  for (const Observation& was : sides[0].observations) {
    const auto is = std::ranges::find(sides[1].observations, was.name, &Observation::name);
    if (is != sides[1].observations.end())
      pairs.push_back(was.name + ": " + Value(was.seconds).text() + " and " + Value(is->seconds).text());
  }
  return pairs;
}

TEST(Renames, FollowLinesThatShiftEvenOntoAnothersLabel) {
  EXPECT_EQ(pairs_of({"a.cpp:10", "a.cpp:9", "b.cpp:9"}, {"a.cpp:11", "a.cpp:10", "b.cpp:9"}),
            (Labels{"a.cpp:11: 1 and 1", "a.cpp:10: 2 and 2", "b.cpp:9: 4 and 4"}));
  EXPECT_EQ(pairs_of({"flux (line 7)", "move_120"}, {"move_131", "flux (line 12)"}),
            (Labels{"flux (line 12): 1 and 2", "move_131: 2 and 1"}));
}

TEST(Renames, LookPastTheBuildsFolder) {
  EXPECT_EQ(pairs_of({"flux /ci/old/src/a.cpp(3)", "/ci/old/step", "old/b.hpp"},
                     {"new/b.hpp", "/ci/new/step", "flux /ci/new/src/a.cpp(8)"}),
            (Labels{"flux /ci/new/src/a.cpp(8): 1 and 4", "/ci/new/step: 2 and 2", "new/b.hpp: 4 and 1"}));
  EXPECT_EQ(pairs_of({"fill 0x55aa001230"}, {"fill 0x55bb004560"}), Labels{"fill 0x...: 1 and 1"});
}

TEST(Renames, JoinKernelsThatCannotBeToldApart) {
  EXPECT_EQ(pairs_of({"lambda 1 in solve", "lambda 2 in solve"},
                     {"lambda 1 in solve", "lambda 2 in solve", "lambda 3 in solve"}),
            Labels{"lambda in solve: 3 and 7"});
  EXPECT_EQ(pairs_of({"lambda in main"}, {"lambda in main #1", "lambda in main #2"}),
            Labels{"lambda in main: 1 and 3"});
}

TEST(Renames, JoinKernelsOfWhichOneHasMovedPastAnother) {
  EXPECT_EQ(pairs_of({"f.cpp:10", "f.cpp:20"}, {"f.cpp:30", "f.cpp:20"}), Labels{"f.cpp: 3 and 3"});
  EXPECT_EQ(pairs_of({"f.cpp:10", "f.cpp:20", "a"}, {"f.cpp:20", "f.cpp:10", "b"}),
            (Labels{"f.cpp:10: 1 and 2", "f.cpp:20: 2 and 1"}));
}

TEST(Renames, LeaveOtherKernelsApart) {
  EXPECT_EQ(pairs_of({"flux", "source"}, {"flux_v2", "source"}), (Labels{"flux_v2: 1 and 1", "source: 2 and 2"}));
  EXPECT_EQ(pairs_of({"flux", "limiter"}, {"flux_limiter"}), Labels{});
  EXPECT_EQ(pairs_of({"pack"}, {"unpack"}), Labels{});
  EXPECT_EQ(pairs_of({"Force/Half"}, {"Stress/Half"}), Labels{});
  EXPECT_EQ(pairs_of({"level 1", "level 2"}, {"level 1", "level 2", "level 3"}),
            (Labels{"level 1: 1 and 1", "level 2: 2 and 2"}));
}

}  // namespace
}  // namespace teamtune::test
