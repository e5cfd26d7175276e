#include "compare/bisection.hpp"

#include "compare/gate.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

// Commits "0" to "32" in a line, gated for real on made-up times.
struct FakeCommits {
  std::map<int, double> steps;
  std::set<int> broken{};
  double noise = 0.01;
  std::mt19937_64 random{1};
  std::vector<std::size_t> rounds{};

  Comparison gate(const GateQuestion& question) {
    double launches_left = 400;
    const auto launch = [&](Side side, const std::vector<std::string>&) {
      const int commit = std::stoi(question.commits.at(side));
      if (broken.contains(commit)) throw InputError("it does not build");
      double seconds = std::lognormal_distribution(0.0, noise)(random);
      for (const auto& [first, ratio] : steps) seconds *= commit >= first ? ratio : 1;
      --launches_left;
      return Attempt{.results = LaunchResults{.machine = {}, .observations = {{.name = "solve", .seconds = seconds}}}};
    };
    Comparison comparison =
        run_gate({.criteria = {.threshold = question.threshold}, .launch = launch, .seconds_left = [&] {
                    return launches_left;
                  }});
    rounds.push_back(comparison.launches[0]);
    return comparison;
  }

  Bisection search() {
    const auto line = [](const std::string& good, const std::string& bad) {
      std::vector<std::string> all;
      for (int commit = std::stoi(good); commit <= std::stoi(bad); ++commit) all.push_back(std::to_string(commit));
      return all;
    };
    return bisect(
        {.good = "0",
         .bad = "32",
         .threshold = 0.05,
         .line = line,
         .merged_branches = [](const auto&, const auto&) { return std::vector<std::array<std::string, 2>>(); },
         .gate = [&](const GateQuestion& question) { return gate(question); },
         .on_skip = [](const auto&, const auto&) {}});
  }
};

TEST(Bisection, FindsAStepAnywhereDespiteNoiseAndBrokenCommits) {
  for (int first = 1; first <= 32; ++first) {
    FakeCommits commits{.steps = {{first, 1.15}}, .noise = 0.03, .random = std::mt19937_64(first)};
    for (const int commit : {8, 15, 16, 17, 24}) {
      if (commit != first && commit != first - 1) commits.broken.insert(commit);
    }
    const Bisection found = commits.search();
    ASSERT_EQ(found.status(), 0) << first;
    EXPECT_EQ(found.steps.front().commit, std::to_string(first));
    EXPECT_FALSE(found.has_several_steps()) << first;
  }
}

TEST(Bisection, SpendsMoreRoundsOnACloseCall) {
  FakeCommits clear{.steps = {{20, 1.5}}, .noise = 0.03};
  FakeCommits close{.steps = {{20, 1.07}}, .noise = 0.03};
  EXPECT_EQ(clear.search().steps.front().commit, "20");
  EXPECT_EQ(close.search().steps.front().commit, "20");
  EXPECT_LE(clear.rounds.at(1), 8);
  EXPECT_GT(std::ranges::max(close.rounds), 16);
}

TEST(Bisection, GivesTheFirstOfSeveralSteps) {
  for (const auto& [early, late] : {std::pair(1.1, 1.5), std::pair(1.5, 1.1), std::pair(1.2, 1.2)}) {
    const Bisection found = FakeCommits{.steps = {{5, early}, {27, late}}}.search();
    EXPECT_EQ(found.steps.front().commit, "5");
    EXPECT_NEAR(found.steps.front().loss.value().ratio.value(), early, 0.03);
    EXPECT_TRUE(found.has_several_steps());
    EXPECT_EQ(found.status(), 0);
  }
}

TEST(Bisection, PassesOverALossThatWasUndone) {
  const Bisection found = FakeCommits{.steps = {{10, 3}, {22, 1.0 / 3}, {29, 1.3}}}.search();
  EXPECT_EQ(found.steps.front().commit, "29");
  ASSERT_EQ(found.undone.size(), 1);
  EXPECT_EQ(found.undone.front().mended_by, "22");

  const Bisection partly = FakeCommits{.steps = {{10, 3}, {22, 0.5}}}.search();
  EXPECT_EQ(partly.steps.front().commit, "10");
  EXPECT_FALSE(partly.undone.at(0).is_whole);
}

TEST(Bisection, OfSmallStepsGivesTheOneThatPassesTheThreshold) {
  FakeCommits commits{.steps = {}, .noise = 0.003};
  for (int first = 3; first <= 30; first += 3) commits.steps[first] = 1.02;
  const Bisection found = commits.search();
  EXPECT_EQ(found.steps.front().commit, "9");
  EXPECT_FALSE(found.steps.front().is_large);
  EXPECT_TRUE(found.has_several_steps());
}

TEST(Bisection, ListsTheSkippedCommitsThatMayBeToBlame) {
  const Bisection found = FakeCommits{.steps = {{11, 1.3}}, .broken = {10, 11, 12}}.search();
  EXPECT_EQ(found.steps.front().commit, "13");
  EXPECT_THAT(found.steps.front().skipped, testing::ElementsAre("10", "11", "12"));
  EXPECT_EQ(found.status(), 3);
}

TEST(Bisection, BlamesNothingWhenTheEndsDoNotDiffer) {
  const Bisection found = FakeCommits{.steps = {{10, 1.5}, {20, 1 / 1.5}}}.search();
  EXPECT_TRUE(found.steps.empty());
  EXPECT_EQ(found.status(), 1);
}

}  // namespace
}  // namespace teamtune::test
