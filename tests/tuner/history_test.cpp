#include <algorithm>

#include "history/timeline.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

using Factor = std::function<double(std::size_t commit, std::size_t row)>;

// Benchmarks "0", "1", ... with one launch a commit.
struct FakeHistory {
  std::size_t commits = 40;
  std::size_t rows = 8;
  double noise = 0.01;
  /// That of a whole launch.
  double common_noise = 0;
  std::mt19937_64 random{1};

  Timeline with(const Factor& factor, std::size_t seen = 0) {
    OrderedLaunches ordered;
    std::normal_distribution normal;
    for (std::size_t commit = 0; commit < commits; ++commit) {
      StoredLaunch launch;
      const double common = common_noise * normal(random);
      for (std::size_t row = 0; row < rows; ++row) {
        launch.results.observations.push_back(
            {.name = std::to_string(row),
             .seconds = factor(commit, row) * std::exp(common + (noise * normal(random)))});
      }
      ordered.commits.push_back({.name = std::to_string(commit)});
      ordered.launches.push_back({launch});
    }
    return make_timeline(std::move(ordered), name_filter(""), 0.05, seen);
  }
};

Factor step_at(std::size_t first, double ratio) {
  return [=](std::size_t commit, std::size_t row) { return row == 0 && commit >= first ? ratio : 1; };
}

TEST(History, PlacesAStepOfEitherSignAndGivesItsSize) {
  FakeHistory history;
  int covered = 0;
  for (std::size_t first = 3; first <= 37; ++first) {
    const double ratio = first % 2 == 0 ? 1.2 : 0.8;
    const Timeline found = history.with(step_at(first, ratio));
    ASSERT_EQ(found.changes.size(), 1) << first;
    const TrackChange& step = found.changes.front();
    EXPECT_EQ(std::tuple(step.track, step.commit, step.good_commit, step.change.is_drift),
              std::tuple(0, first, first - 1, false));
    EXPECT_NEAR(step.change.ratio.value, ratio, 0.03);
    covered += step.change.ratio.low < ratio && ratio < step.change.ratio.high ? 1 : 0;
  }
  EXPECT_GE(covered, 30);
}

TEST(History, TakesNoSpikeAndNoSecondModeForAStep) {
  FakeHistory history;
  std::uniform_real_distribution uniform;
  int alarms = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Timeline found = history.with([&](std::size_t, std::size_t row) {
      if (row == 0) return uniform(history.random) < 0.3 ? 1.4 : 1;
      return uniform(history.random) < 0.03 ? 1.1 + uniform(history.random) : 1;
    });
    alarms += found.changes.empty() ? 0 : 1;
  }
  EXPECT_LE(alarms, 2);
}

TEST(History, FindsAStepBesideSpikes) {
  const Timeline found = FakeHistory().with([](std::size_t commit, std::size_t row) {
    return step_at(20, 1.15)(commit, row) * (commit == 7 || commit == 30 ? 10 : 1);
  });
  ASSERT_EQ(found.changes.size(), 1);
  EXPECT_EQ(found.changes.front().commit, 20);
  EXPECT_NEAR(found.changes.front().change.ratio.value, 1.15, 0.02);
}

// Benchmark "0" has each time for so many commits.
Timeline with_runs(const std::vector<std::pair<double, std::size_t>>& runs) {
  std::vector<double> times;
  for (const auto& [time, commits] : runs) times.resize(times.size() + commits, time);
  return FakeHistory{.commits = times.size(), .noise = 0.005}.with(
      [&](std::size_t commit, std::size_t row) { return row == 0 ? times[commit] : 1; });
}

TEST(History, AShortExcursionNeitherHidesAStepNorMakesOne) {
  for (const double odd : {0.33, 1.5, 10.0}) {
    for (const std::size_t length : {2U, 3U, 4U}) {
      const Timeline found = with_runs({{1, 4}, {odd, length}, {1, 26 - length}, {1.1, 10}});
      ASSERT_FALSE(found.changes.empty()) << odd << ' ' << length;
      EXPECT_EQ(found.changes.back().commit, 30);
      EXPECT_NEAR(found.changes.back().change.ratio.value, 1.1, 0.01);
      // The way there and the way back, or neither.
      EXPECT_EQ(with_runs({{1, 4}, {odd, length}, {1, 60}}).changes.size() % 2, 0) << odd << ' ' << length;
    }
  }
}

TEST(History, WhatIsLeftOfAPartlyMendedStepIsFound) {
  const Timeline found = with_runs({{1, 10}, {3, 2}, {1.3, 8}});
  ASSERT_EQ(found.changes.size(), 1);
  EXPECT_EQ(found.changes.front().good_commit, 9);
  EXPECT_NEAR(found.changes.front().change.ratio.value, 1.3, 0.01);
}

TEST(History, ACommitBetweenTwoLevelsIsNeitherGoodNorBad) {
  const Timeline found = with_runs({{1, 10}, {1.5, 1}, {3, 10}});
  ASSERT_EQ(found.changes.size(), 1);
  const TrackChange& step = found.changes.front();
  EXPECT_EQ(std::tuple(step.good_commit, step.commit, step.bad_commit), std::tuple(9, 10, 11));
  EXPECT_NEAR(step.change.ratio.value, 3, 0.05);
}

TEST(History, ASmallSpikeBesideALargeStepDoesNotMoveIt) {
  for (const std::size_t odd : {9U, 10U}) {
    const Timeline found = FakeHistory{.commits = 20, .noise = 0}.with([=](std::size_t commit, std::size_t row) {
      return step_at(10, 2)(commit, row) * (commit != odd ? 1 : (odd == 9 ? 0.97 : 1.03));
    });
    ASSERT_EQ(found.changes.size(), 1);
    const TrackChange& step = found.changes.front();
    EXPECT_EQ(std::tuple(step.good_commit, step.commit, step.bad_commit), std::tuple(9, 10, 10)) << odd;
  }
}

TEST(History, AStepJustAfterTheStartStaysUnconfirmed) {
  const Timeline found = with_runs({{1, 2}, {10, 30}});
  EXPECT_TRUE(found.changes.empty());
  ASSERT_EQ(found.unconfirmed.size(), 1);
  EXPECT_EQ(found.unconfirmed.front().commit, 2);
}

TEST(History, OneLaunchWithWildRepetitionsHidesNothing) {
  std::vector<CommitTime> times(16);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = {.commit = i, .seconds = i < 10 ? 1 : 1.1, .repetition_variance = i == 3 ? 0.2 : 1e-5};
  EXPECT_EQ(find_changes({times}, 0.05, 0.005).front().changes.size(), 1);
}

TEST(History, SeesThroughNoiseThatALaunchHasInCommon) {
  FakeHistory history{.commits = 20, .noise = 0.005, .common_noise = 0.04};
  const Timeline found = history.with(step_at(10, 1.12));
  ASSERT_EQ(found.changes.size(), 1);
  EXPECT_EQ(found.changes.front().commit, 10);
}

TEST(History, AStepOfMostBenchmarksIsNoneOfTheOthers) {
  const Timeline found =
      FakeHistory().with([](std::size_t commit, std::size_t row) { return row > 0 && commit >= 20 ? 1.1 : 1; });
  EXPECT_EQ(found.changes.size(), 7);
  EXPECT_EQ(std::ranges::count(found.changes, 0, &TrackChange::track), 0);
}

TEST(History, TenSmallChangesAddUpToOneDrift) {
  for (const double noise : {0.0, 0.003, 0.02}) {
    for (const std::size_t stride : {1U, 4U}) {
      FakeHistory history{.commits = 20 + (10 * stride), .noise = noise};
      const Timeline found = history.with([&](std::size_t commit, std::size_t row) {
        return std::pow(1.02, row == 0 && commit >= 10 ? std::min<std::size_t>(10, 1 + ((commit - 10) / stride)) : 0);
      });
      ASSERT_EQ(found.changes.size(), 1) << noise << ' ' << stride;
      EXPECT_TRUE(found.changes.front().change.is_drift);
      EXPECT_NEAR(found.changes.front().change.ratio.value, 1.22, 0.035);
    }
  }
}

TEST(History, TellsSeveralStepsAndADriftApart) {
  FakeHistory history{.commits = 90, .rows = 1};
  const Timeline found = history.with([](std::size_t commit, std::size_t) {
    return (commit >= 10 ? 1.3 : 1) * (commit >= 20 ? 1.3 : 1) * (commit >= 30 ? 0.5 : 1) *
           std::pow(1.01, std::clamp<std::size_t>(commit, 50, 70) - 50);
  });
  ASSERT_EQ(found.changes.size(), 4);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(found.changes[i].commit, 10 * (i + 1));
  EXPECT_NEAR(found.changes[2].change.ratio.value, 0.5, 0.01);
  EXPECT_TRUE(found.changes[3].change.is_drift);
}

TEST(History, AChangeUnderTheThresholdIsNothing) { EXPECT_TRUE(FakeHistory().with(step_at(20, 1.03)).changes.empty()); }

TEST(History, AStepIsUnconfirmedThenNewAndThenOld) {
  std::vector<std::string> states;
  for (std::size_t commits = 20; commits < 25; ++commits) {
    const Timeline found = FakeHistory{.commits = commits}.with(step_at(20, 1.3), commits - 1);
    states.push_back(found.changes.empty() ? std::to_string(found.unconfirmed.size())
                                           : change_word(found.changes.front()));
  }
  EXPECT_THAT(states, testing::ElementsAre("0", "1", "1", "new slower", "slower"));
}

TEST(History, EveryRampFitIsThatOfPlainLeastSquares) {
  std::mt19937_64 random(1);
  std::vector<double> values(30);
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(5.0, 6.0)(random); });
  const RampFits fits(values, std::vector<bool>(values.size()));
  for (int trial = 0; trial < 200; ++trial) {
    const Stretch stretch{random() % 10, 21 + (random() % 10)};
    const std::size_t from = stretch.begin + (random() % 5);
    const Ramp ramp = fits.ramp(stretch, from, from + 1 + (random() % (stretch.end - from - 1)));
    std::array<double, 3> sums{};
    for (std::size_t i = stretch.begin; i < stretch.end; ++i) {
      const double residual = values[i] - ramp.at(i);
      sums = {sums[0] + residual, sums[1] + (residual * ramp.at(i)), sums[2] + (residual * residual)};
    }
    EXPECT_THAT(sums, testing::Pointwise(testing::DoubleNear(1e-9), {0.0, 0.0, ramp.squares}));
  }
}

TEST(History, AStoredLaunchIsReadBackWhole) {
  std::mt19937_64 random(1);
  const auto text = [&] {
    std::string letters;
    while (random() % 8 != 0) letters += std::array{"a", "\"", "\\", "\n", "é", "}", " "}.at(random() % 7);
    return letters;
  };
  for (int trial = 0; trial < 100; ++trial) {
    StoredLaunch launch{
        .commit = {text(), text(), text()},
        .machine_name = text(),
        .added = text(),
        .results = {
            .machine = {{"cpu", text()}, {"threads", 2}}, .observations = {}, .program = text(), .date = text()}};
    const double seconds = std::lognormal_distribution(-10.0, 5.0)(random);
    launch.results.observations = {{.name = text(),
                                    .seconds = seconds,
                                    .repetition_variance = 0.1,
                                    .rough = true,
                                    .minor = true,
                                    .subject = Subject::mpi,
                                    .kernel_launches = 1e10,
                                    .details = {{"size", text()}}},
                                   {.name = text(), .cause = text(), .skipped = trial % 2 == 0}};
    const std::string stored = encode_stored_launch(launch);
    const StoredLaunch read = decode_stored_launch(stored);
    EXPECT_EQ(encode_stored_launch(read), stored);
    EXPECT_EQ(read.results.observations.front().seconds, seconds);
    EXPECT_EQ(read.results.observations.front().name, launch.results.observations.front().name);
    EXPECT_THROW(decode_stored_launch(stored.substr(0, random() % (stored.size() - 2))), InputError);
  }
}

}  // namespace
}  // namespace teamtune::test
