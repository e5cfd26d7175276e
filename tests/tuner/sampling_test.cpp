#include "measure/sampling.hpp"

#include "measure/statistics.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

TEST(Sampling, BatchesATinyKernelAndLeavesOutItsFirstLaunch) {
  FakeExperiment fake({2e-6});
  fake.first_launch_cost = 0.05;

  const Measurement measurement = measure(fake, fake.candidates[0], Effort(), 1e-6);

  EXPECT_EQ(measurement.batch, 500);
  EXPECT_THAT(measurement.seconds, testing::Each(2e-6));
}

TEST(Sampling, TakesMoreSamplesOfANoisyConfig) {
  FakeExperiment fake({1e-3});
  EXPECT_EQ(measure(fake, fake.candidates[0], Effort()).seconds.size(), Effort().min_samples);
  fake.noise = 0.2;
  EXPECT_EQ(measure(fake, fake.candidates[0], Effort()).seconds.size(), Effort().max_samples);
}

TEST(Sampling, GivesAHopelessConfigOneOrTwoLaunches) {
  FakeExperiment fake({1e-2, 5});

  measure(fake, fake.candidates[0], Effort(), 1e-4);
  measure(fake, fake.candidates[1], Effort(), 1e-4);

  EXPECT_EQ(fake.launches["n=0"], 2);
  EXPECT_EQ(fake.launches["n=1"], 1);
}

TEST(Sampling, CatchesAConfigThatGoesWrongAfterItsFirstLaunch) {
  FakeExperiment fake({1e-3});
  fake.is_wrong = [](const Settings&, std::int64_t launches) { return launches > 1; };

  const Measurement measurement = measure(fake, fake.candidates[0], Effort());

  EXPECT_EQ(measurement.status, Status::wrong);
  EXPECT_THAT(measurement.seconds, testing::IsEmpty());
}

TEST(Sampling, ASkipWhileRunningKeepsItsReason) {
  FakeExperiment fake({1e-3});
  fake.seconds = [](const Settings&) -> double { throw Skip("too many registers"); };

  const Measurement measurement = measure(fake, fake.candidates[0], Effort());

  EXPECT_EQ(measurement.status, Status::skipped);
  EXPECT_EQ(measurement.reason, "too many registers");
}

}  // namespace
}  // namespace teamtune::test
