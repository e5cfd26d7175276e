#include "measure/loop.hpp"
#include "measure/tuning.hpp"
#include "measure/verdict.hpp"
#include "search/search.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

// Searches the configs in their order, and returns the winner.
std::string search_in_order(FakeExperiment& fake) {
  std::vector<Settings> order(fake.candidates.size());
  std::ranges::transform(fake.candidates, order.begin(), &Candidate::config);
  MemoryLedger ledger(order.front(), std::nullopt);
  search_then_confirm(fake, fake.candidates,
                      {.effort = Effort().for_search(),
                       .request = {},
                       .make_search = [&](const Space& space) { return random_search(space, order, 1); }},
                      ledger);
  return ledger.record().confirmation[decide(ledger.record()).best].config.text();
}

// The default, ten that fill the final, and losers.
std::vector<double> times_of(std::size_t configs) {
  std::vector<double> times(configs, 5e-4);
  std::fill_n(times.begin() + 1, 10, 3e-4);
  return times;
}

void add_to_first_launch(FakeExperiment& fake, const std::function<double(const Settings&)>& cost) {
  fake.seconds = [&fake, cost, steady = fake.seconds](const Settings& config) {
    return steady(config) + (fake.launches[config.text()] == 1 ? cost(config) : 0);
  };
}

TEST(Probes, ALoserGetsOneLaunchAndALateContenderMore) {
  std::vector<double> times = times_of(30);
  times[25] = 3.1e-4;
  FakeExperiment fake(times);

  search_in_order(fake);

  EXPECT_EQ(fake.launches["n=12"], 1);
  EXPECT_EQ(fake.launches["n=24"], 1);
  EXPECT_EQ(fake.launches["n=25"], 4);
}

TEST(Probes, AreNotTakenWhereEveryFirstLaunchIsSlow) {
  std::vector<double> times = times_of(30);
  times[24] = 2e-4;
  FakeExperiment fake(times);
  fake.first_launch_cost = 1e-3;

  EXPECT_EQ(search_in_order(fake), "n=24");
}

TEST(Probes, DoNotSpeakForAnotherForm) {
  std::vector<double> times = times_of(30);
  times[24] = 2e-4;
  FakeExperiment fake(times);
  for (Candidate& candidate : fake.candidates) candidate.config.set("form", candidate.config.at("n") == 24 ? "b" : "a");
  add_to_first_launch(fake, [](const Settings& config) { return config.at("form") == "b" ? 1e-3 : 0; });

  EXPECT_EQ(search_in_order(fake), "n=24 form=b");
}

TEST(Probes, AreTakenBackWhenALaterFirstLaunchProvesSlow) {
  std::vector<double> times = times_of(30);
  times[20] = 2.4e-4;
  times[28] = 2.7e-4;
  FakeExperiment fake(times);
  fake.candidates[28].config.set("form", "b");
  add_to_first_launch(fake, [](const Settings& config) { return config.at("n").number() >= 20 ? 2e-4 : 0; });

  EXPECT_EQ(search_in_order(fake), "n=20");
}

// The default, ten that fill the final, and configs close behind them.
std::vector<double> short_times() {
  std::vector<double> times(30, 1e-5);
  std::fill_n(times.begin() + 1, 10, 9e-6);
  return times;
}

TEST(Probes, GiveAShortKernelOneBatchEarlyAndThreeLater) {
  FakeExperiment fake(short_times());

  search_in_order(fake);

  EXPECT_EQ(fake.launches["n=12"], 2 + 20);
  EXPECT_EQ(fake.launches["n=24"], 2 + 60);
}

TEST(Probes, TimeAShortKernelAloneByAnExactClock) {
  FakeExperiment fake(short_times());
  fake.lone_launch_error = 1e-8;

  search_in_order(fake);

  EXPECT_EQ(fake.launches["n=12"], 1);
}

TEST(Probes, DoNotTakeADisturbedBatchForEnough) {
  std::vector<double> times = short_times();
  times[12] = 8e-6;
  FakeExperiment fake(times);
  fake.seconds = [&fake, steady = fake.seconds](const Settings& config) {
    const bool is_first_batch = fake.launches[config.text()] == 2 + 25;
    return steady(config) * (config.at("n") == 12 && is_first_batch ? 1.28 : 1);
  };

  EXPECT_EQ(search_in_order(fake), "n=12");
}

}  // namespace
}  // namespace teamtune::test
