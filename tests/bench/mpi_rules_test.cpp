#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "mpi/exchange/libraries.hpp"
#include "mpi/rules/candidates.hpp"
#include "mpi/rules/faults.hpp"
#include "mpi/rules/format.hpp"
#include "mpi/rules/paired_test.hpp"
#include "mpi/rules/proof.hpp"
#include "platform/host.hpp"
#include "platform/process/process.hpp"

namespace teamtune {
namespace {

using testing::ElementsAre;

TEST(MpichNames, AreReadFromLinesOrFromLinesThatWereJoined) {
  const auto is_name = [](const std::string& word) { return word == "nb" || word == "scatter_ring" || word == "ring"; };
  EXPECT_THAT(names_in_description("Pick one\nauto - Its own - or not\nnb   - Force Tree\nscatter_ring - Go", is_name),
              ElementsAre("auto", "nb", "scatter_ring"));
  EXPECT_THAT(names_in_description("Pick oneauto - Its ownnb   - Force Treescatter_ring - Go", is_name),
              ElementsAre("", "nb", "scatter_ring"));
}

TEST(MpichNames, HaveTheNumbersThatTheLibraryGivesThem) {
  const CollectiveName iallreduce{.name = "allreduce", .is_blocking = false};
  const std::string variable = mpich_algorithms().variable(iallreduce);
  if (!has_control_variable(variable)) GTEST_SKIP() << "this is not MPICH";
  ASSERT_GE(algorithms_of(iallreduce).size(), 8U);
  for (const Algorithm& algorithm : algorithms_of(iallreduce)) {
    Transcript printed;
    run_process({"mpivars"}, usable_cpus(),
                {.quiet = true, .variables = {{variable, algorithm.name}}, .transcript = &printed});
    std::string text;
    printed.for_each_line([&](std::string_view line) { text += line; });
    EXPECT_NE(text.find(fmt::format("{}={}\t", variable, algorithm.number)), std::string::npos) << algorithm.name;
  }
}

TEST(Bisection, ClosesInOnAnyCrossoverInFewSteps) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::int64_t unit = trial % 2 == 0 ? 1 : 8;
    const auto low = unit * static_cast<std::int64_t>(random() % (1U << (random() % 16)));
    const auto high = low + (unit * static_cast<std::int64_t>(1 + (random() % (1U << (random() % 20)))));
    const auto crossover = low + 1 + static_cast<std::int64_t>(random() % (high - low));
    int steps = 0;
    const auto [below, above] = bisect(low, high, unit, [&](std::int64_t bytes) {
      ++steps;
      EXPECT_TRUE(bytes > low && bytes < high && bytes % unit == 0);
      return bytes >= crossover;
    });
    EXPECT_TRUE(below < crossover && crossover <= above);
    EXPECT_LE(above - below, std::max(unit, below / 10));
    EXPECT_LE(steps, 10);
  }
}

TEST(Rules, AreCutIntoPiecesThatJoinAgain) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const auto from = 8 * static_cast<std::int64_t>(random() % (1U << (random() % 12)));
    const auto to = from + (8 * static_cast<std::int64_t>(1 + (random() % 100'000)));
    auto pieces = pieces_of({.collective = "allreduce", .from = from, .to = to, .algorithm = {{"algorithm", "ring"}}});
    for (const MpiRule& piece : pieces)
      EXPECT_TRUE(piece.to % 8 == 0 && piece.to <= std::max<std::int64_t>(8, 2 * piece.from));
    std::ranges::shuffle(pieces, random);
    const auto whole = joined(pieces);
    ASSERT_EQ(whole.size(), 1U);
    EXPECT_EQ(std::pair(whole.front().from, whole.front().to), std::pair(from, to));
  }
}

TEST(Rules, LeaveAGapToTheLibrary) {
  const auto ring = [](std::int64_t from, std::int64_t to) {
    return MpiRule{.collective = "bcast", .from = from, .to = to, .algorithm = {{"algorithm", "ring"}}};
  };
  EXPECT_EQ(joined({ring(8, 16), ring(32, 64), ring(64, 64)}).size(), 2U);
}

TEST(Rules, AreCheckedAtBothEndsAndBetweenThemWithElementsOfAnySize) {
  EXPECT_THAT(counts_to_check(64, 256, 8), ElementsAre(8, 9, 16, 21, 32));
  EXPECT_THAT(counts_to_check(64, 128, 12), ElementsAre(6, 9, 10));
  EXPECT_THAT(counts_to_check(0, 0, 8), ElementsAre(0));
  EXPECT_THAT(counts_to_check(16, 16, 12), ElementsAre());
}

TEST(Rules, PassFromAFaultyAlgorithmToItsRunnerUpAtEverySize) {
  const Settings tree{{"algorithm", "tree"}};
  const Settings wide_tree{{"algorithm", "tree"}, {"radix", 4}};
  const Settings ring{{"algorithm", "ring"}};
  const auto at = [](const char* collective, std::int64_t bytes, const Settings& algorithm) {
    return MpiRule{.collective = collective, .from = bytes, .to = bytes, .algorithm = algorithm};
  };
  std::vector candidates{at("bcast", 8, tree),  at("bcast", 8, wide_tree),  at("bcast", 8, ring),
                         at("bcast", 8, {}),    at("bcast", 64, wide_tree), at("bcast", 64, {}),
                         at("reduce", 8, tree), at("reduce", 8, {})};
  RuleNotes notes;
  EXPECT_FALSE(strike_out(candidates, {{.rule = at("bcast", 8, tree)}}, notes));
  EXPECT_TRUE(strike_out(candidates, {{.rule = at("bcast", 8, tree), .fault = "it hung"}}, notes));
  const auto winners = winners_among(candidates);
  ASSERT_EQ(winners.size(), 3U);
  EXPECT_TRUE(winners[0].algorithm == ring);
  EXPECT_TRUE(winners[1].algorithm.empty());
  EXPECT_TRUE(winners[2].algorithm == tree);
  EXPECT_THAT(notes, ElementsAre(testing::EndsWith("8 bytes: algorithm=tree, since it hung")));
}

TEST(Rules, NeverChooseAnAlgorithmThatIsKnownToBeFaulty) {
  const auto is_safe = [](const char* collective, const char* name) {
    return teamtune::is_safe(collective, {{"algorithm", name}});
  };
  for (const char* name : {"k_brucks", "recexch_doubling", "recexch_halving", "sparbit"})
    EXPECT_FALSE(is_safe("allgather", name)) << name;
  EXPECT_FALSE(is_safe("alltoall", "k_brucks"));
  EXPECT_FALSE(is_safe("reduce_scatter_block", "noncommutative"));
  EXPECT_TRUE(is_safe("alltoall", "pairwise"));
  EXPECT_EQ(is_safe("allgather", "ring"), is_mpich());
}

TEST(Rules, AreKeptOnlyForAGainWithNoLoss) {
  const auto pairs_of = [](const Gains& gains) { return std::vector(5, gains); };
  EXPECT_TRUE(shows_gain(pairs_of({.paired = {1.3, 1.0, 1.2, 1.1}, .direct = 1.1})));
  EXPECT_FALSE(shows_gain(pairs_of({.paired = {2, 2, 2, 0.9}, .direct = 1.6})));
  EXPECT_FALSE(shows_gain(pairs_of({.paired = {2, 2, 2, 2}, .direct = 0.99})));

  std::mt19937_64 random(3);
  std::lognormal_distribution noise(0.0, 0.1);
  int kept = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Gains> pairs(5);
    for (Gains& pair : pairs) {
      const double gain = noise(random);
      pair = {.paired = {gain, gain, gain, gain}, .direct = gain};
    }
    kept += shows_gain(pairs) ? 1 : 0;
  }
  EXPECT_LT(kept, 50);
}

TEST(Rules, AreDroppedEarlyOnlyIfTheyWouldBeLaterAndKeptAtNoMoreRisk) {
  std::mt19937_64 random(4);
  std::lognormal_distribution noise(0.0, 0.04);
  const auto judged = [&](double gain) {
    std::vector<Gains> pairs(most_pairs);
    for (Gains& pair : pairs) {
      const double in_launch = gain * noise(random);
      std::ranges::generate(pair.paired, [&] { return in_launch * noise(random); });
      pair.direct = gain * noise(random);
    }
    return std::pair(shows_gain_early({pairs.begin(), pairs.begin() + early_pairs}), shows_gain(pairs));
  };
  int falsely_kept = 0;
  int kept_early = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const auto [early, late] = judged(1.05);
    EXPECT_TRUE(early.value_or(true) || !late);
    const auto [early_at_margin, late_at_margin] = judged(1.02);
    falsely_kept += early_at_margin.value_or(late_at_margin) ? 1 : 0;
    kept_early += judged(2).first.value_or(false) ? 1 : 0;
  }
  EXPECT_LT(falsely_kept, 200);
  EXPECT_GT(kept_early, 3800);
}

}  // namespace
}  // namespace teamtune
