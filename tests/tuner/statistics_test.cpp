#include "measure/statistics.hpp"

#include "measure/confirmation.hpp"
#include "measure/verdict.hpp"
#include "support.hpp"
#include "support/json.hpp"

namespace teamtune::test {
namespace {

// Log-normal noise of 5%, with one sample in twenty interrupted.
std::vector<double> noisy(double seconds, std::mt19937_64& random, int count = 15) {
  std::vector<double> samples(count);
  for (double& sample : samples)
    sample = seconds * std::exp(std::normal_distribution<>(0, 0.05)(random)) * (random() % 20 == 0 ? 4 : 1);
  return samples;
}

Measurement finalist(int n, std::vector<double> seconds, double token_bytes = 0) {
  return {.config = {{"n", n}}, .seconds = std::move(seconds), .facts = {{"token_bytes", token_bytes}}};
}

TEST(Statistics, TypicalIsTheGeometricMeanOfTheMiddle) {
  EXPECT_NEAR(typical(std::vector{1000.0, 2.0, 4.0, 8.0, 0.001}), 4, 1e-12);
  EXPECT_EQ(typical(std::vector{3.0}), 3);
}

TEST(Statistics, CriticalValuesMatchThePrintedTables) {
  EXPECT_NEAR(critical_t(4, 0.05), 2.776, 1e-3);
  EXPECT_NEAR(critical_t(30, 0.01), 2.750, 1e-3);
}

TEST(Statistics, TheIntervalCoversTheTrueRatio95TimesIn100) {
  std::mt19937_64 random(1);
  int covered = 0;
  for (int round = 0; round < 2000; ++round) {
    const Ratio ratio =
        estimate_speedup({noisy(3e-3, random), Trim::fifths}, {noisy(2e-3, random), Trim::fifths}).interval();
    covered += ratio.low <= 1.5 && 1.5 <= ratio.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 1900, 40);
}

TEST(Statistics, PairingCancelsADriftingMachine) {
  std::vector<double> slow;
  std::vector<double> fast;
  for (int round = 1; round <= 10; ++round) {
    slow.push_back(1.1 * round);
    fast.push_back(round);
  }
  EXPECT_NEAR(estimate_speedup({slow, Trim::fifths}, {fast, Trim::fifths}).interval().low, 1.1, 1e-9);
}

TEST(Statistics, AMarginIsAskedOfTheBoundAndAThresholdOfTheEstimate) {
  // 1.10, and at least 1.04 at this risk.
  const Estimate gain{.centre = std::log(1.1), .standard_error = 0.02, .degrees_of_freedom = 4};
  const Estimate loss{.centre = -gain.centre, .standard_error = 0.02, .degrees_of_freedom = 4};

  EXPECT_TRUE(is_faster(gain, {.risk = 0.025, .margin = 0.03, .threshold = 0.09}));
  EXPECT_FALSE(is_faster(gain, {.risk = 0.025, .margin = 0.05}));
  EXPECT_FALSE(is_faster(gain, {.risk = 0.025, .threshold = 0.11}));
  EXPECT_FALSE(is_faster(gain, {.risk = 0}));
  EXPECT_FALSE(is_slower(gain, {.risk = 0.025}));
  EXPECT_TRUE(is_slower(loss, {.risk = 0.025, .margin = 0.03, .threshold = 0.09}));
  EXPECT_FALSE(is_slower(loss, {.risk = 0.025, .margin = 0.05}));
}

TEST(Statistics, TheInverseOfAHugeRateIsATimeLikeAnyOther) {
  EXPECT_NEAR(typical(std::vector{1e-14, 4e-14}) / 2e-14, 1, 1e-12);
}

TEST(Verdict, EqualConfigsRarelyUnseatTheDefault) {
  std::mt19937_64 random(2);
  int unseated = 0;
  for (int round = 0; round < 500; ++round) {
    Confirmation finalists;
    for (int n = 0; n < 6; ++n) finalists.push_back(finalist(n, noisy(1e-3, random)));
    unseated += decide(finalists, {{"n", 0}}).best != 0 ? 1 : 0;
  }
  EXPECT_LE(unseated, 12);
}

TEST(Verdict, AKeptDefaultHasASpeedupOfExactlyOne) {
  const Verdict verdict = decide({finalist(0, {1.005, 1.005, 1.005}), finalist(1, {1, 1, 1})}, {{"n", 0}});

  EXPECT_EQ(verdict.best, 0);
  EXPECT_THAT(verdict.ties, testing::ElementsAre(1));
  EXPECT_THAT(verdict.speedup, testing::Optional(testing::FieldsAre(1, 1, 1)));
}

TEST(Verdict, TheSmallestOfTheTiedPoolsWins) {
  const Verdict verdict = decide({finalist(0, {2, 2, 2}, 100), finalist(1, {1, 1, 1}, 200),
                                  finalist(2, {1.004, 1.004, 1.004}, 120), finalist(3, {1.5, 1.5, 1.5}, 110)},
                                 {{"n", 0}});

  EXPECT_EQ(verdict.best, 2);
  EXPECT_THAT(verdict.ties, testing::ElementsAre(1));
}

// The default takes 2 s. The finalists after it move items between cores, but for the last.
ProblemRecord with_moved_items(const std::vector<double>& moving, double staying, bool is_site = true) {
  ProblemRecord record({});
  record.default_config = {{"n", 0}};
  record.roles =
      decode_roles(encode(Roles{.kind = "range", .moves_items = {{"how", "moved"}}, .needs_proof = is_site}));
  record.confirmation = {finalist(0, {2, 2, 2})};
  for (const double seconds : moving) {
    record.confirmation.push_back(finalist(static_cast<int>(record.confirmation.size()), std::vector(3, seconds)));
    record.confirmation.back().config.set("how", "moved");
  }
  record.confirmation.push_back(finalist(99, std::vector(3, staying)));
  return record;
}

TEST(Verdict, AtASiteAConfigThatMovesItemsMustWinByFivePercent) {
  EXPECT_EQ(decide(with_moved_items({1}, 1.03)).best, 2);
  EXPECT_EQ(decide(with_moved_items({1}, 1.08)).best, 1);
  EXPECT_EQ(decide(with_moved_items({1.94}, 2)).best, 1);
  EXPECT_EQ(decide(with_moved_items({1}, 1.03, false)).best, 1);
}

TEST(Verdict, TheFastestConfigThatMovesNoItemsStaysAFinalist) {
  ProblemRecord record = with_moved_items({1, 1.005, 1.01, 1.015}, 1.03);

  record.confirmation = narrow_finalists(record, 3);

  EXPECT_EQ(record.confirmation.size(), 5);
  EXPECT_EQ(record.confirmation[decide(record).best].config.text(), "n=99");
}

TEST(Verdict, ThereIsNoSpeedupOverADefaultThatFailed) {
  const Verdict verdict = decide({finalist(1, {2, 2}), finalist(2, {1, 1})}, {{"n", 0}});

  EXPECT_EQ(verdict.best, 1);
  EXPECT_FALSE(verdict.speedup.has_value());
}

}  // namespace
}  // namespace teamtune::test
