#include "compare/comparison.hpp"

#include "support.hpp"

namespace teamtune::test {
namespace {

Evidence evidence_of(const std::vector<double>& before, const std::vector<double>& after,
                     double repetition_variance = 0) {
  Evidence evidence;
  for (const Side side : {baseline_side, candidate_side}) {
    for (const double seconds : side == baseline_side ? before : after)
      evidence.add(side,
                   {.machine = {},
                    .observations = {{.name = "a", .seconds = seconds, .repetition_variance = repetition_variance}}});
  }
  return evidence;
}

Outcome outcome_of(const std::vector<double>& before, const std::vector<double>& after) {
  return compare(evidence_of(before, after), {}).rows.at(0).outcome;
}

// The expected values are SciPy's, from ttest_ind and ttest_rel on the logarithms.
TEST(Comparison, AgreesWithKnownValues) {
  const std::vector<double> before{100, 104, 97, 101, 99};
  const std::vector<double> after{110, 118, 107, 115, 121};

  const ComparedRow pooled = compare(evidence_of(before, after), {}).rows.at(0);
  const ComparedRow paired = judge(evidence_of(before, after).histories().at(0), {}, Design::paired, 0.01);

  EXPECT_NEAR(pooled.ratio.value(), 1.138874864, 1e-8);
  EXPECT_NEAR(pooled.interval.value().low, 1.074442705, 1e-8);
  EXPECT_NEAR(pooled.interval.value().high, 1.207170890, 1e-8);
  EXPECT_NEAR(paired.interval.value().low, 1.080322129, 1e-8);
  for (const auto& [design, p] : {std::pair(Design::independent, 0.000437665811), {Design::paired, 0.001194813870}}) {
    const Estimate change = estimate_speedup({after, Trim::none}, {before, Trim::none}, design);
    EXPECT_TRUE(is_faster(change, {.risk = p + 1e-11}));
    EXPECT_FALSE(is_faster(change, {.risk = p - 1e-11}));
  }
}

TEST(Comparison, CallsOnlyATightIntervalTheSame) {
  EXPECT_EQ(outcome_of({100, 101, 99}, {100, 102, 101}), Outcome::same);
  EXPECT_EQ(outcome_of({100, 100.1, 99.9}, {103, 103.1, 102.9}), Outcome::same);
  EXPECT_EQ(outcome_of({100, 140, 70}, {100, 140, 70}), Outcome::inconclusive);
  EXPECT_EQ(outcome_of({100, 101, 99}, {120, 121, 119}), Outcome::slower);
  EXPECT_EQ(outcome_of({100, 101, 99}, {80, 81, 79}), Outcome::faster);
}

TEST(Comparison, JudgesOnlyAGrossChangeFromOneLaunchASide) {
  EXPECT_EQ(outcome_of({100}, {100}), Outcome::inconclusive);
  EXPECT_EQ(outcome_of({100}, {200}), Outcome::inconclusive);
  EXPECT_EQ(outcome_of({100}, {300}), Outcome::slower);
  EXPECT_THAT(compare(evidence_of({1}, {1}), {}).warnings,
              testing::ElementsAre(testing::HasSubstr("one launch a side")));
}

TEST(Comparison, AsksMoreOfOneLaunchOfAShortBenchmarkUnlessTheFactorIsChosen) {
  EXPECT_EQ(outcome_of({13e-6}, {40e-6}), Outcome::inconclusive);
  EXPECT_EQ(outcome_of({13e-6}, {130e-6}), Outcome::slower);
  EXPECT_EQ(compare(evidence_of({13e-6}, {40e-6}), {.is_gross_fixed = true}).status(), 1);
  EXPECT_EQ(compare(evidence_of({13e-6}, {40e-6}), {.gross = 3}).status(), 1);
}

// Each launch is in a fast or a slow mode, which its repetitions now and then leave.
TEST(Comparison, KeepsItsFalseAlarmRateAtFourLaunchesASideWithTwoModes) {
  constexpr int suites = 300;
  std::mt19937_64 random(1);
  for (const double repetition_variance : {0.0, 0.015}) {
    int false_alarms = 0;
    for (int suite = 0; suite < suites; ++suite) {
      Evidence evidence;
      for (int launch = 0; launch < 8; ++launch) {
        LaunchResults results;
        for (int row = 0; row < 20; ++row) {
          const double seconds = (random() % 2 == 0 ? 1 : 1.7) * std::lognormal_distribution(0.0, 0.04)(random);
          results.observations.push_back(
              {.name = std::to_string(row), .seconds = seconds, .repetition_variance = repetition_variance});
        }
        evidence.add(launch < 4 ? baseline_side : candidate_side, results);
      }
      false_alarms += compare(evidence, {}).status() == 0 ? 0 : 1;
    }
    EXPECT_LE(false_alarms, 6) << repetition_variance;
  }
}

TEST(Comparison, DistrustsAFewLaunchesThatAgreeBetterThanTheirRepetitions) {
  EXPECT_EQ(compare(evidence_of({100, 101}, {180, 181}, 1e-4), {}).rows.at(0).outcome, Outcome::slower);
  EXPECT_EQ(compare(evidence_of({100, 101}, {180, 181}, 0.06), {}).rows.at(0).outcome, Outcome::inconclusive);
}

TEST(Comparison, ListsEveryRowAndFailsOnlyOnANewError) {
  Evidence evidence;
  evidence.add(baseline_side, {.machine = {{"cpu", "old"}},
                               .observations = {{.name = "gone", .seconds = 1},
                                                {.name = "breaks", .seconds = 1},
                                                {.name = "broken", .cause = "x"},
                                                {.name = "mended", .cause = "x"}}});
  evidence.add(candidate_side, {.machine = {{"cpu", "new"}},
                                .observations = {{.name = "fresh", .seconds = 1},
                                                 {.name = "breaks", .cause = "x"},
                                                 {.name = "broken", .cause = "x"},
                                                 {.name = "mended", .seconds = 1}}});

  const Comparison comparison = compare(evidence, {});

  std::vector<std::string> rows;
  rows.reserve(comparison.rows.size());
  for (const ComparedRow& row : comparison.rows)
    rows.push_back(row.name + ' ' + std::string(to_string(row.outcome)) + (row.fails ? " fails" : ""));
  EXPECT_THAT(rows,
              testing::ElementsAre("gone missing", "breaks error fails", "broken error", "mended error", "fresh new"));
  EXPECT_EQ(comparison.status(), 1);
  EXPECT_THAT(comparison.warnings, testing::Contains(testing::HasSubstr("different machines")));
}

TEST(Comparison, IsNotBlindedByOneFailureOfTheBaseline) {
  Evidence evidence;
  for (int launch = 0; launch < 5; ++launch) {
    const auto flaky = [&](const char* name, double seconds) {
      return launch == 2 ? Observation{.name = name, .cause = "x"} : Observation{.name = name, .seconds = seconds};
    };
    evidence.add(baseline_side,
                 {.machine = {}, .observations = {flaky("dead", 1), flaky("slowed", 1), flaky("fast", 1)}});
    evidence.add(
        candidate_side,
        {.machine = {}, .observations = {{.name = "dead", .cause = "x"}, flaky("slowed", 10), flaky("fast", 0.1)}});
  }

  const auto rows = compare(evidence, {}).rows;

  EXPECT_TRUE(rows.at(0).fails);
  EXPECT_EQ(rows.at(0).note, "fails in 5 of 5 launches, and the baseline in 1 of 5 launches: x");
  EXPECT_EQ(rows.at(1).outcome, Outcome::slower);
  EXPECT_EQ(rows.at(2).outcome, Outcome::error);
  EXPECT_FALSE(rows.at(2).fails);
}

TEST(Comparison, KeepsItsErrorRatesOverAWholeSuite) {
  constexpr int suites = 500;
  std::mt19937_64 random(1);
  int false_alarms = 0;
  int covered = 0;
  for (int suite = 0; suite < suites; ++suite) {
    Evidence evidence;
    for (int launch = 0; launch < 10; ++launch) {
      LaunchResults results;
      for (int row = 0; row < 20; ++row)
        results.observations.push_back(
            {.name = std::to_string(row), .seconds = std::lognormal_distribution(0.0, 0.2)(random)});
      evidence.add(launch < 5 ? baseline_side : candidate_side, results);
    }
    const Comparison comparison = compare(evidence, {});
    false_alarms += comparison.status() == 0 ? 0 : 1;
    for (const ComparedRow& row : comparison.rows) covered += row.interval->low < 1 && 1 < row.interval->high ? 1 : 0;
  }
  // Five are expected, and more than eleven one time in two hundred.
  EXPECT_LE(false_alarms, 11);
  EXPECT_NEAR(covered / (20.0 * suites), 0.95, 0.01);
}

}  // namespace
}  // namespace teamtune::test
