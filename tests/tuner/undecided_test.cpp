#include "compare/comparison.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

// One launch a side, in which the rows have these ratios. A ratio of zero leaves the row out of the candidate.
Comparison with_ratios(const std::vector<double>& ratios, const Criteria& criteria = {}) {
  std::array<LaunchResults, 2> sides;
  for (const double ratio : ratios) {
    const std::string name = std::to_string(sides[0].observations.size());
    sides[0].observations.push_back({.name = name, .seconds = 1});
    if (ratio > 0) sides[1].observations.push_back({.name = name, .seconds = ratio});
  }
  Evidence evidence;
  for (const Side side : {baseline_side, candidate_side}) evidence.add(side, sides.at(side));
  return compare(evidence, criteria);
}

std::string last_line(const Comparison& comparison) {
  const std::string text = format_comparison(comparison, ComparisonFormat::text);
  return text.substr(text.rfind('\n', text.size() - 2) + 1);
}

TEST(Undecided, ARowThatLooksFarSlowerDoesNotPass) {
  const Comparison comparison = with_ratios({2, 1.02, 0.97});

  EXPECT_EQ(comparison.status(), 3);
  EXPECT_THAT(comparison.rows.at(0).note, testing::HasSubstr("launches a side would decide it"));
  EXPECT_EQ(last_line(comparison), "Undecided: 3 inconclusive\n");
  EXPECT_THAT(format_comparison(comparison, ComparisonFormat::junit), testing::HasSubstr(R"(failures="1")"));
  EXPECT_EQ(with_ratios({1.5}).status(), 3);
  EXPECT_EQ(with_ratios({1.45}).status(), 0);
  EXPECT_EQ(with_ratios({2.2, 1.4, 1, 1.01, 1}).status(), 3);
  EXPECT_EQ(with_ratios({2.2, 2.2, 2.2, 1.11, 1}).status(), 3);
  EXPECT_EQ(with_ratios({2, 1.9, 2.1, 1.3}).status(), 3);
  EXPECT_EQ(with_ratios({2, 2, 2, 1.01, 1, 0.99, 1.02}).status(), 3);
}

TEST(Undecided, MayBeAllowedButIsNeverCalledNoRegression) {
  const Comparison comparison = with_ratios({2}, {.allows_undecided = true});
  EXPECT_EQ(comparison.status(), 0);
  EXPECT_THAT(last_line(comparison), testing::StartsWith("Undecided"));
  EXPECT_EQ(with_ratios({3}, {.allows_undecided = true}).status(), 1);
}

TEST(Undecided, NoiseThatOtherRowsShowExplainsARow) {
  EXPECT_EQ(with_ratios({1.8, 0.6, 1.12, 1}).status(), 0);
  EXPECT_EQ(with_ratios({1.9, 1.7, 1.8, 1.15, 1, 1.05, 1}).status(), 0);
}

TEST(Undecided, ASuiteThatHasDoubledDoesNotPassBecauseHalfOfItIsNoisy) {
  Evidence evidence;
  for (int launch = 0; launch < 4; ++launch) {
    LaunchResults results;
    for (int row = 0; row < 20; ++row) {
      const double noise = launch % 2 == 0 ? 1 : (row < 10 ? 1.9 : 1.08);
      results.observations.push_back({.name = std::to_string(row), .seconds = noise * (launch < 2 ? 1 : 2)});
    }
    evidence.add(launch < 2 ? baseline_side : candidate_side, results);
  }
  EXPECT_EQ(compare(evidence, {}).status(), 3);
}

TEST(Undecided, MostRowsMustHaveAPartner) {
  EXPECT_EQ(with_ratios({1, 1, 0, 0}).status(), 0);
  EXPECT_EQ(with_ratios({1, 0, 0}).status(), 3);
  EXPECT_THAT(with_ratios({1, 0, 0}).warnings, testing::Contains(testing::StartsWith("2 of the baseline's 3 rows")));
  EXPECT_EQ(with_ratios({1, 0, 0}, {.allows_undecided = true}).status(), 0);
}

TEST(Undecided, TheConfigsThatOneSearchVisitedAreNotMissing) {
  Evidence evidence;
  const auto row = [](const char* name) { return Observation{.name = name, .selector = "gemv", .seconds = 1}; };
  evidence.add(baseline_side, {.machine = {}, .observations = {row("best"), row("a"), row("b")}});
  evidence.add(candidate_side, {.machine = {}, .observations = {row("best"), row("c")}});
  EXPECT_EQ(compare(evidence, {}).status(), 0);
}

TEST(Undecided, UnchangedSuitesRarelyGetAnyOtherStatusThanZero) {
  std::mt19937_64 random(1);
  int alarms = 0;
  for (int suite = 0; suite < 1000; ++suite) {
    std::vector<double> ratios(20);
    for (double& ratio : ratios) ratio = std::lognormal_distribution(0.0, 0.05 * (1 + (suite % 4)))(random);
    alarms += with_ratios(ratios).status() == 0 ? 0 : 1;
  }
  EXPECT_LT(alarms, 10);
}

TEST(Undecided, ASlowerRowThatIsTooSmallToFailIsNotCalledNoRegression) {
  Evidence evidence;
  for (const Side side : {baseline_side, candidate_side})
    evidence.add(side, {.machine = {},
                        .observations = {{.name = "a", .seconds = side == baseline_side ? 1.0 : 9.0, .minor = true}}});
  const Comparison comparison = compare(evidence, {});
  EXPECT_EQ(comparison.status(), 0);
  EXPECT_EQ(last_line(comparison), "Passed, as what is slower is too small to matter: 1 slower\n");
}

}  // namespace
}  // namespace teamtune::test
