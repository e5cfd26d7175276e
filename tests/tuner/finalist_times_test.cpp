#include "measure/finalist_times.hpp"

#include "measure/confirmation.hpp"
#include "measure/loop.hpp"
#include "measure/tuning.hpp"
#include "support.hpp"
#include "support/json.hpp"
#include "table/table.hpp"

namespace teamtune::test {
namespace {

ProblemRecord record_of(const std::vector<std::vector<double>>& samples, const std::string& processes = "") {
  ProblemRecord record({});
  record.default_config = {{"n", 0}};
  for (const auto& seconds : samples) {
    record.confirmation.push_back({.config = {{"n", record.confirmation.size()}}, .seconds = seconds});
    if (!processes.empty()) record.confirmation.back().facts.set(rounds_fact, processes);
  }
  record.confirmation_is_current = true;
  return record;
}

Entry entry_of(const ProblemRecord& record) { return make_entry(Machine(), record).value_or(Entry()); }

Ratio speedup_of(const ProblemRecord& record) { return entry_of(record).speedup.value_or(Ratio()); }

// Configs whose times differ from process to process, and which bursts of other work slow down.
class Simulation {
 public:
  Simulation(std::vector<double> times, std::uint64_t seed) : times_(std::move(times)), fake_(times_), random_(seed) {
    fake_.random.seed(seed);
    fake_.noise = 0.02;
    fake_.seconds = [this](const Settings& config) {
      const double seconds = in_process_.at(static_cast<std::size_t>(config.at("n").number()));
      return seconds + (std::bernoulli_distribution(disturbed_share)(random_) ? 4e-3 + (1e-6 * (random_() % 8000)) : 0);
    };
  }

  ProblemRecord tune() {
    MemoryLedger ledger({{"n", 0}}, Roles{.kind = "fake"});
    TuningPlan plan{.effort = Effort().for_search().for_one_of_several(),
                    .request = {},
                    .make_search = [](const Space& space) { return random_search(space, {space.front().config}, 1); }};
    plan.seconds_delayed = [] { return 0.0; };
    start_process();
    search_then_confirm(fake_, fake_.space(), plan, ledger);
    while (wants_another_process(ledger.record(), false)) {
      start_process();
      confirm_in_this_process(fake_, plan, ledger);
    }
    return ledger.record();
  }

  double process_noise = 0;
  double disturbed_share = 0;

 private:
  void start_process() {
    in_process_ = times_;
    for (double& seconds : in_process_) seconds *= std::exp(process_noise * std::normal_distribution<>()(random_));
  }

  std::vector<double> times_;
  std::vector<double> in_process_;
  FakeExperiment fake_;
  std::mt19937_64 random_;
};

// Times in microseconds, from a run beside a compiler.
TEST(FinalistTimes, ADevicesClockWidensTheIntervalOfAVeryShortKernelOnly) {
  const auto on_device = [](double seconds) {
    ProblemRecord record = record_of({std::vector(6, 2 * seconds), std::vector(6, seconds)}, "2 2 2");
    for (Measurement& finalist : record.confirmation) finalist.facts.set(clock_fact, device_clock);
    return speedup_of(record);
  };

  // With 0.1 us more or less on both, the ratio would be 1.91 or 2.11.
  EXPECT_NEAR(on_device(1e-6).low, 1.90, 0.015);
  EXPECT_NEAR(on_device(1e-6).high, 2.11, 0.015);
  EXPECT_GT(on_device(1e-3).low, 1.99);
}

TEST(FinalistTimes, ASetUpMustReallyGainToWin) {
  const auto winner_with = [](double seconds) {
    ProblemRecord record = record_of({std::vector(6, 2.0), std::vector(6, 1.0), std::vector(6, seconds)}, "2 2 2");
    record.confirmation.back().facts.set(setup_fact, 10);
    return entry_of(record);
  };

  EXPECT_EQ(winner_with(0.995).best.config.at("n"), Value(1));
  EXPECT_EQ(winner_with(0.7).best.config.at("n"), Value(2));
  EXPECT_EQ(winner_with(0.7).break_even(), 34);
}

TEST(FinalistTimes, AWinnerOfEveryRoundWinsOnABusyMachine) {
  const Entry entry = entry_of(record_of({{8246, 298, 302, 310, 300, 3523, 306, 1940, 3167, 5870},
                                          {90, 62, 63, 63, 65, 60, 62, 63, 60, 64},
                                          {64, 2076, 3258, 76, 2561, 75, 4048, 75, 59, 59}}));

  EXPECT_EQ(entry.best.config.text(), "n=1");
  EXPECT_THAT(entry.speedup,
              testing::Optional(testing::FieldsAre(testing::DoubleNear(4.9, 0.1), testing::Gt(4.5), testing::Lt(5.3))));
  EXPECT_TRUE(entry.was_busy);
}

TEST(FinalistTimes, TellsNoGainFromTooNoisyToTell) {
  const Entry steady = entry_of(record_of({{100, 101, 99, 100, 102, 100}, {101, 100, 100, 99, 101, 100}}));
  const Entry noisy = entry_of(record_of({{100, 140, 95, 135, 105, 130}, {120, 85, 125, 90, 118, 88}}));

  EXPECT_EQ(steady.finding, Finding::no_gain);
  EXPECT_EQ(noisy.finding, Finding::undecided);
  EXPECT_EQ(noisy.best.config, noisy.default_config);
  EXPECT_EQ(encode(noisy).at("contender").at("config").dump(), R"({"n":1})");
}

TEST(FinalistTimes, ABreakEvenIsNeverOnlyWhenThatIsShown) {
  const auto break_even_of = [](const std::vector<double>& persistent) {
    ProblemRecord record = record_of({{100, 101, 99, 100}, persistent});
    record.roles = Roles{.kind = "fake", .group_axis = "n"};
    record.confirmation.back().facts.set("setup_seconds", 175);
    return encode(entry_of(record)).at("break_even_repeats").dump();
  };
  EXPECT_EQ(break_even_of({50, 51, 49, 50}), "4");
  EXPECT_EQ(break_even_of({101, 102, 100, 100}), R"("never")");
  EXPECT_EQ(break_even_of({20, 110, 55, 120}), R"("undecided")");
}

TEST(FinalistTimes, ProcessesThatDisagreeOutweighSamplesThatAgree) {
  const std::vector<double> baseline(9, 100);
  const std::vector<double> rival{70, 70, 70, 70, 70, 70, 104, 104, 104};

  EXPECT_EQ(entry_of(record_of({baseline, rival}, "3 3 3")).finding, Finding::undecided);
  EXPECT_TRUE(wants_another_process(record_of({baseline, rival}, "3 3 3"), false));
}

TEST(FinalistTimes, AProcessThatWasNeverLeftAloneIsSetAside) {
  const auto record = record_of(
      {{500, 500, 500, 900, 9000, 4000, 500, 500, 500, 500, 500, 500}, std::vector<double>(12, 100)}, "3 3 3 3");

  EXPECT_NEAR(speedup_of(record).value, 5, 1e-9);
  EXPECT_EQ(entry_of(record).processes, 3);
}

TEST(FinalistTimes, RefusesProcessesThatDoNotFitTheSamples) {
  for (const char* processes : {"3 4", "5 1", "-2 8", "six", "18446744073709551615 7"})
    EXPECT_THAT([&] { entry_of(record_of({{1, 1, 1, 1, 1, 1}}, processes)); }, refuses("must add up")) << processes;
}

TEST(Processes, AnAlgorithmClearlyBehindTheDefaultIsNotTimedInLaterOnes) {
  const auto narrowed = [](const std::vector<double>& times) {
    std::vector<std::vector<double>> samples(times.size());
    std::ranges::transform(times, samples.begin(), [](double time) { return std::vector(5, time); });
    ProblemRecord record = record_of(samples);
    record.roles = Roles{.kind = "fake", .subgroup_axis = "n"};
    return narrow_finalists(record, 9).size();
  };
  EXPECT_EQ(narrowed({100, 20, 30, 50, 90, 105, 120, 900}), 6);
  EXPECT_EQ(narrowed({100, 120, 130, 140, 150, 160}), 4);
}

TEST(SecondLook, OnABusyMachineAConfigThatNoDelayExplainsIsSoonLeft) {
  FakeExperiment fake({3e-3, 3.1e-3, 40e-3});
  const auto undisturbed = fake.seconds;
  fake.seconds = [&, runs = 0](const Settings& config) mutable {
    return undisturbed(config) + (++runs % 3 == 0 ? 5e-3 : 0);
  };
  MemoryLedger ledger({{"n", 0}}, Roles{.kind = "fake"});
  TuningPlan plan{.effort = Effort().for_search().for_one_of_several(),
                  .request = {},
                  .make_search = [](const Space& space) { return random_search(space, {space.front().config}, 1); }};
  plan.seconds_delayed = [] { return 0.0; };

  search_then_confirm(fake, fake.space(), plan, ledger);

  EXPECT_TRUE(entry_of(ledger.record()).was_busy);
  EXPECT_THAT(fake.launches.at("n=2"), testing::AnyOf(2, 3));
}

TEST(Processes, IntervalsCoverTheTrueGainThoughProcessesDiffer) {
  int covered = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Simulation machine({1.5e-3, 1e-3, 1e-3, 1e-3, 1.2e-3}, seed);
    machine.process_noise = 0.05;
    const Ratio gain = speedup_of(machine.tune());
    covered += gain.low <= 1.5 && 1.5 <= gain.high ? 1 : 0;
  }
  EXPECT_GE(covered, 190);
}

TEST(Processes, EqualConfigsRarelyWinThoughProcessesDiffer) {
  int claims = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Simulation machine(std::vector<double>(8, 1e-3), seed);
    machine.process_noise = 0.05;
    claims += entry_of(machine.tune()).finding == Finding::gain ? 1 : 0;
  }
  EXPECT_LE(claims, 4);
}

TEST(Processes, BurstsNeitherHideALoneWinnerNorInflateIt) {
  std::vector<double> times(12, 1e-3);
  times[7] = 2e-4;
  int found = 0;
  for (int seed = 0; seed < 200; ++seed) {
    Simulation machine(times, seed);
    machine.disturbed_share = 0.4;
    found += std::abs(speedup_of(machine.tune()).value - 5) < 0.3 ? 1 : 0;
  }
  EXPECT_EQ(found, 200);
}

TEST(Processes, InterferenceGetsMoreRounds) {
  Simulation calm({2e-3, 1e-3}, 1);
  Simulation busy({2e-3, 1e-3}, 1);
  busy.disturbed_share = 0.7;

  EXPECT_GT(entry_of(busy.tune()).rounds, 3 * entry_of(calm.tune()).rounds / 2);
}

}  // namespace
}  // namespace teamtune::test
