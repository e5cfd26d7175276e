#include "output/profile/late_ranks.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace teamtune {
namespace {

// A rank's row for so many calls, with the samples that the tool would keep.
Counted calls_on(int rank, const char* name, counters::Pattern pattern, std::int64_t bytes, std::int64_t calls,
                 const std::function<double(std::int64_t)>& seconds_of) {
  Counted counted{.rank = rank, .name = name};
  counters::Row& row = counted.row;
  row.kind = counters::Kind::call;
  row.pattern = pattern;
  row.first = bytes;
  row.second = 16;
  row.timed = calls;
  row.tick_seconds = 1e-9;
  for (std::int64_t call = 0; call < calls; ++call) row.seconds += seconds_of(call);
  while (counters::sampled_call(row.sample_level, std::ssize(counters::Samples()) - 1) < calls) ++row.sample_level;
  for (std::int64_t run = 0; counters::sampled_call(row.sample_level, run) < calls; ++run)
    counted.samples.push_back(static_cast<float>(seconds_of(counters::sampled_call(row.sample_level, run))));
  row.timed_ticks = static_cast<std::int64_t>(row.seconds / row.tick_seconds);
  return counted;
}

TEST(LateRanks, TheWaitInACollectiveIsFoundWhoeverIsLate) {
  constexpr int ranks = 16;
  constexpr std::int64_t calls = 3000;
  std::mt19937 random(1);
  for (const double lateness : {0.0, 2e-3, 20e-3}) {
    std::vector<int> late(calls);
    std::vector<double> cost(calls);
    for (int& rank : late) rank = static_cast<int>(random() % ranks);
    for (double& seconds : cost) seconds = 1e-3 * std::lognormal_distribution(0.0, 0.3)(random);
    std::vector<Counted> rows;
    rows.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      rows.push_back(calls_on(rank, "MPI_Allreduce", counters::Pattern::synchronising, 8, calls,
                              [&](std::int64_t call) { return cost[call] + (late[call] == rank ? 0 : lateness); }));
    }

    find_time_for_late_ranks(rows);

    const double waited = lateness * calls * (ranks - 1) / ranks;
    for (const Counted& row : rows) {
      EXPECT_LT(row.late_seconds, (1.03 * waited) + (0.05 * calls * 1e-3));
      EXPECT_GT(row.late_seconds, (0.97 * waited) - (0.45 * calls * 1e-3));
    }
  }
}

TEST(LateRanks, OneLongWaitAmongManyCallsIsFound) {
  std::vector<Counted> rows;
  for (const int rank : {0, 1}) {
    rows.push_back(calls_on(rank, "MPI_Barrier", counters::Pattern::synchronising, 0, 100'000,
                            [&](std::int64_t call) { return rank == 1 && call == 777 ? 5 : 2e-6; }));
  }
  find_time_for_late_ranks(rows);
  EXPECT_NEAR(rows[0].late_seconds, 0, 1e-3);
  EXPECT_NEAR(rows[1].late_seconds, 5, 1e-3);
}

TEST(LateRanks, CallsThatAreCostlyNowAndThenOnAllRanksAreNoWaiting) {
  for (const int period : {2, 3, 4, 8, 10, 64, 1000}) {
    for (const std::int64_t calls : {130, 400, 5000}) {
      std::vector<Counted> rows;
      for (const int rank : {0, 1}) {
        rows.push_back(calls_on(rank, "MPI_Win_fence", counters::Pattern::synchronising, 0, calls,
                                [&](std::int64_t call) { return call % period == 1 ? 3e-3 : 1e-6; }));
      }
      find_time_for_late_ranks(rows);
      EXPECT_LT(rows[0].late_seconds, 0.001 * rows[0].row.seconds) << period << ' ' << calls;
    }
  }
}

TEST(LateRanks, AWaitShowsWhereRanksHaveDifferentSizes) {
  for (const counters::Pattern pattern : {counters::Pattern::uneven, counters::Pattern::send}) {
    std::vector<Counted> rows{calls_on(0, "MPI_Sendrecv", pattern, 80, 20, [](std::int64_t) { return 2e-6; }),
                              calls_on(1, "MPI_Sendrecv", pattern, 2000, 20, [](std::int64_t) { return 0.02; })};
    find_time_for_late_ranks(rows);
    EXPECT_NEAR(rows[1].late_seconds, 0.4, 0.02);
  }
}

TEST(LateRanks, WorkThatOnlySomeRanksHaveIsNoWaiting) {
  const auto always = [](double seconds) { return [=](std::int64_t /*call*/) { return seconds; }; };
  std::vector<Counted> rows{calls_on(0, "MPI_Gather", counters::Pattern::chain, 1 << 20, 50, always(15e-4)),
                            calls_on(1, "MPI_Gather", counters::Pattern::chain, 1 << 20, 50, always(1e-4)),
                            calls_on(0, "MPI_Recv", counters::Pattern::receive, 1 << 26, 50, always(0.1)),
                            calls_on(1, "MPI_Send", counters::Pattern::send, 1 << 26, 50, always(0.09)),
                            calls_on(1, "MPI_Send", counters::Pattern::send, 1 << 27, 50, always(0.01)),
                            calls_on(1, "MPI_Send", counters::Pattern::send, 8, 50, always(1e-7))};
  find_time_for_late_ranks(rows);
  for (const Counted& row : rows) EXPECT_LT(row.late_seconds, 1e-4) << row.name;
}

}  // namespace
}  // namespace teamtune
