#include "compare/gate.hpp"

#include <algorithm>

#include "support.hpp"

namespace teamtune::test {
namespace {

// Benchmarks "0", "1", ... with this much launch noise, each of which takes one second to run.
struct FakeSuite {
  std::vector<double> noise;
  /// Of benchmark "0".
  double slowdown = 1;
  double drift_per_launch = 1;
  std::mt19937_64 random{1};

  Comparison gate(double budget) {
    double pace = 1;
    const auto launch = [&](Side side, const std::vector<std::string>& names) {
      LaunchResults results;
      pace *= drift_per_launch;
      for (std::size_t row = 0; row < noise.size(); ++row) {
        const std::string name = std::to_string(row);
        if (!names.empty() && std::ranges::count(names, name) == 0) continue;
        const double seconds = pace * (side == candidate_side && row == 0 ? slowdown : 1);
        results.observations.push_back({.name = name,
                                        .selector = name,
                                        .seconds = seconds * std::lognormal_distribution(0.0, noise[row])(random)});
        budget -= 1;
      }
      return Attempt{.results = results};
    };
    return run_gate({.criteria = {}, .seed = random(), .launch = launch, .seconds_left = [&] { return budget; }});
  }

  int failures_in(int gates, double budget) {
    int failures = 0;
    for (int i = 0; i < gates; ++i) failures += gate(budget).status() == 0 ? 0 : 1;
    return failures;
  }
};

TEST(Gate, MeasuresOnlyUndecidedRowsAgainUntilTheBudgetEnds) {
  const Comparison comparison = FakeSuite{.noise = {0.001, 0.5}}.gate(100);

  EXPECT_EQ(comparison.rows.at(0).outcome, Outcome::same);
  EXPECT_EQ(comparison.rows.at(0).launches[baseline_side], 5);
  EXPECT_EQ(comparison.rows.at(1).outcome, Outcome::inconclusive);
  EXPECT_EQ(comparison.rows.at(1).launches[baseline_side], 44);
}

TEST(Gate, StopsSoonAfterARegressionIsCertain) {
  const Comparison comparison = FakeSuite{.noise = {0.001, 0.5}, .slowdown = 1.2}.gate(1000);

  EXPECT_EQ(comparison.status(), 1);
  EXPECT_EQ(comparison.rows.at(0).launches[baseline_side], 8);
  EXPECT_EQ(comparison.rows.at(1).launches[baseline_side], 11);
}

TEST(Gate, NamesABudgetThatDoesDecideARow) {
  const Comparison hurried = FakeSuite{.noise = {0.05}, .slowdown = 2}.gate(3);
  const std::string& note = hurried.rows.at(0).note;

  ASSERT_EQ(hurried.status(), 3);
  const double budget = std::stod(note.substr(note.find("--budget ") + 9));
  EXPECT_EQ((FakeSuite{.noise = {0.05}, .slowdown = 2}.gate(budget).status()), 1);
}

TEST(Gate, RarelyFailsUnchangedCodeHoweverOftenItLooks) {
  // At the most allowed, three are expected, and more than seven one time in a hundred.
  EXPECT_LE(FakeSuite{.noise = std::vector(5, 0.2)}.failures_in(300, 400), 7);
}

TEST(Gate, IsNotFooledByAMachineThatSlowsDown) {
  EXPECT_LE((FakeSuite{.noise = {0.01}, .drift_per_launch = 1.08}.failures_in(300, 60)), 7);
}

TEST(Gate, CatchesATenthInOneOfTwenty) {
  EXPECT_GE((FakeSuite{.noise = std::vector(20, 0.04), .slowdown = 1.1}.failures_in(100, 3000)), 95);
}

}  // namespace
}  // namespace teamtune::test
