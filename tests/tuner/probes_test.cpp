#include <set>

#include "measure/first_pass.hpp"
#include "measure/loop.hpp"
#include "measure/tuning.hpp"
#include "measure/verdict.hpp"
#include "search/search.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

class InOrder final : public Search {
 public:
  explicit InOrder(std::size_t size) : size_(size) {}

  std::optional<std::size_t> next() override { return told_ < size_ ? std::optional(told_) : std::nullopt; }
  void tell(std::size_t /*index*/, std::optional<double> /*seconds*/) override { ++told_; }
  double share_done() const override { return 0; }

 private:
  std::size_t size_;
  std::size_t told_ = 0;
};

TuningPlan plan_in_order() {
  return {.effort = Effort().for_search(), .request = {}, .make_search = [](const Space& space) {
            return std::make_unique<InOrder>(space.size());
          }};
}

// Searches the configs in their order, and returns the winner.
std::string search_in_order(FakeExperiment& fake) {
  MemoryLedger ledger(fake.candidates.front().config, std::nullopt);
  search_then_confirm(fake, fake.candidates, plan_in_order(), ledger);
  return ledger.record().confirmation[decide(ledger.record()).best].config.text();
}

// The launches that these configs get before the confirmation.
std::vector<std::int64_t> first_pass_of(FakeExperiment& fake, const std::vector<std::string>& configs) {
  MemoryLedger ledger(fake.candidates.front().config, std::nullopt);
  take_first_pass(fake, fake.candidates, plan_in_order(), ledger);
  std::vector<std::int64_t> launches(configs.size());
  std::ranges::transform(configs, launches.begin(), [&](const std::string& config) { return fake.launches[config]; });
  return launches;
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

TEST(Probes, ALoserGetsOneLaunchAndALateLeaderTwo) {
  std::vector<double> times = times_of(30);
  times[25] = 2.9e-4;
  FakeExperiment fake(times);

  EXPECT_THAT(first_pass_of(fake, {"n=12", "n=24", "n=25"}), testing::ElementsAre(1, 1, 2));
}

TEST(Probes, LeaveTheDefaultAWarmTimeHoweverSlowItsFirstLaunch) {
  FakeExperiment fake(times_of(30));
  add_to_first_launch(fake, [](const Settings& config) { return config.at("n") == 0 ? 5 : 0; });
  MemoryLedger ledger(fake.candidates[0].config, std::nullopt);
  TuningPlan plan = plan_in_order();
  plan.seconds_left = [&] { return fake.launches.size() < 3 ? 1 : 0; };

  take_first_pass(fake, fake.candidates, plan, ledger);

  EXPECT_THAT(ledger.record().measurements()[0].seconds, testing::ElementsAre(5e-4));
  EXPECT_EQ(fake.launches["n=0"], 2);
}

TEST(Probes, ThatADeadWorkerLeftAreLookedAtAgain) {
  FakeExperiment fake({5e-4, 3e-4, 3e-4});
  MemoryLedger ledger(fake.candidates[0].config, std::nullopt);
  for (const Candidate& candidate : fake.candidates) ledger.add({.config = candidate.config, .seconds = {2e-3}});

  take_first_pass(fake, fake.candidates, plan_in_order(), ledger);

  EXPECT_THAT(ledger.record().measurements()[0].seconds, testing::Each(5e-4));
  EXPECT_THAT(ledger.record().measurements()[2].seconds, testing::Each(3e-4));
}

TEST(Probes, KeepTheWinnerThroughLoadingAndNoise) {
  for (int seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    const double fastest = 5e-6 * std::pow(4, seed % 5);
    std::vector<double> times(10 + (random() % 60));
    for (double& time : times) time = fastest * std::uniform_real_distribution(1.1, 4.0)(random);
    const std::size_t winner = random() % times.size();
    times[winner] = fastest;
    FakeExperiment fake(times);
    fake.lone_launch_error = device_clock_error;
    fake.noise = 0.01;
    for (Candidate& candidate : fake.candidates) candidate.config.set("form", std::string(1, "abcd"[random() % 4]));
    std::set<std::string> loaded;
    add_to_first_launch(
        fake, [&](const Settings& config) { return loaded.insert(config.text_or("form", "")).second ? 1e-3 : 0; });

    EXPECT_EQ(search_in_order(fake), fake.candidates[winner].config.text()) << seed;
  }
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

// The best config takes 3 ms more in its first launch.
FakeExperiment& with_lazy_winner(FakeExperiment& fake) {
  add_to_first_launch(fake, [](const Settings& config) { return config.at("n") == 3 ? 3e-3 : 0; });
  return fake;
}

TEST(Probes, AreNotTakenOfHostCodeThatMaySetItselfUp) {
  FakeExperiment fake({2e-4, 1.9e-4, 1.8e-4, 2e-5, 1.7e-4});
  fake.runs_host_code = true;

  EXPECT_EQ(search_in_order(with_lazy_winner(fake)), "n=3");
}

TEST(Probes, AreMeasuredProperlyByALaterSweepAndOnlyOnce) {
  FakeExperiment fake({2e-4, 1.9e-4, 1.8e-4, 2e-5, 1.7e-4});
  MemoryLedger ledger(fake.candidates.front().config, std::nullopt);
  TuningPlan plan = plan_in_order();
  take_first_pass(with_lazy_winner(fake), fake.candidates, plan, ledger);
  plan.effort = Effort();
  take_first_pass(fake, fake.candidates, plan, ledger);
  const auto launches = fake.launches;
  take_first_pass(fake, fake.candidates, plan, ledger);

  EXPECT_DOUBLE_EQ(ledger.record().find({{"n", 3}})->seconds.front(), 2e-5);
  EXPECT_EQ(fake.launches, launches);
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

  EXPECT_THAT(first_pass_of(fake, {"n=12", "n=24"}), testing::ElementsAre(2 + 20, 2 + 60));
}

TEST(Probes, TimeAShortKernelAloneByADevicesClockUnlessItLeads) {
  std::vector<double> times(30, 1.2e-5);
  times[0] = 1.1e-5;
  times[24] = 1e-5;
  FakeExperiment fake(times);
  fake.lone_launch_error = device_clock_error;

  EXPECT_THAT(first_pass_of(fake, {"n=12", "n=24", "n=28"}), testing::ElementsAre(1, 2 + 5, 1));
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
