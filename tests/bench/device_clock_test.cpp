#include "platform/device_clock.hpp"

#include <gmock/gmock.h>

#include <deque>
#include <functional>

#include "launch/launch_timer.hpp"

namespace teamtune::test {
namespace {

using Handle = GpuDriver::Handle;
using testing::DoubleNear;
using testing::Optional;

// One stream, whose commands run when the host waits for them. All times are made up.
struct FakeGpu {
  static constexpr double event_seconds = 1.25e-6;
  static constexpr double gap_seconds = 0.75e-6;

  std::deque<std::function<void()>> queue;
  std::deque<double> events;
  double device_time = 0;
  double host_time = 0;
  bool has_context = true;

  void launch(double seconds) {
    host_time += 5e-6;
    queue.emplace_back([this, seconds] { device_time += gap_seconds + seconds; });
  }
  void wait() {
    for (; !queue.empty(); queue.pop_front()) queue.front()();
  }
};

FakeGpu gpu;

DeviceClock fake_clock() {
  const GpuDriver driver{
      .device_name = nullptr,
      .create_event =
          [](Handle* event, unsigned) {
            *event = &gpu.events.emplace_back();
            return gpu.has_context ? 0 : 1;
          },
      .record_event =
          [](Handle event, Handle) {
            gpu.queue.emplace_back(
                [event] { *static_cast<double*>(event) = gpu.device_time += FakeGpu::event_seconds; });
            return 0;
          },
      .wait_for_event = [](Handle) { return gpu.wait(), 0; },
      .milliseconds_between =
          [](float* result, Handle first, Handle second) {
            *result = static_cast<float>(1e3 * (*static_cast<double*>(second) - *static_cast<double*>(first)));
            return 0;
          },
      .create_stream = [](Handle*, unsigned) { return 0; },
      .add_callback =
          [](Handle stream, void (*callback)(Handle, int, void*), void* data, unsigned) {
            gpu.queue.emplace_back([=] { callback(stream, 0, data); });
            return 0;
          },
      .allocate = [](Handle*, std::size_t) { return 0; },
      .fill = [](Handle, unsigned char, std::size_t, Handle) { return gpu.launch(0), 0; }};
  return {driver, [] { return gpu.host_time; }};
}

class DeviceClockTest : public testing::Test {
 protected:
  void TearDown() override { gpu = {}; }

  DeviceClock clock = fake_clock();
};

TEST_F(DeviceClockTest, GivesTheKernelsOwnTimeForAnyNumberOfLaunches) {
  for (const int launches : {1, 2, 100}) {
    clock.start(launches);
    for (int i = 0; i < launches; ++i) gpu.launch(5e-6);

    EXPECT_THAT(clock.stop(), Optional(DoubleNear(launches * 5e-6, 1e-9)));
  }
}

TEST_F(DeviceClockTest, ALaunchThatWaitsIsLetGoAndHasNoTime) {
  clock.start(1);
  gpu.launch(5e-6);
  gpu.wait();

  EXPECT_EQ(clock.stop(), std::nullopt);
  EXPECT_GT(clock.seconds_held(), 0);
}

TEST_F(DeviceClockTest, WorkOnTheHostIsNotHiddenBehindAShortKernel) {
  clock.start(1);
  gpu.host_time += 100e-6;
  gpu.launch(5e-6);

  EXPECT_EQ(clock.stop(), std::nullopt);
}

TEST_F(DeviceClockTest, TellsNoWorkFromAnEmptyKernel) {
  clock.start(1);
  EXPECT_THAT(clock.stop(), Optional(0));

  clock.start(1);
  gpu.launch(0);
  EXPECT_THAT(clock.stop(), Optional(testing::Gt(0)));
}

TEST_F(DeviceClockTest, RecoversFromALaunchThatThrew) {
  clock.start(1);
  gpu.launch(1);
  clock.start(1);
  gpu.launch(5e-6);

  EXPECT_THAT(clock.stop(), Optional(DoubleNear(5e-6, 1e-9)));
}

TEST_F(DeviceClockTest, DoesNotWorkOnAThreadWithoutTheGpu) {
  gpu.has_context = false;

  EXPECT_TRUE(clock.works());
  EXPECT_FALSE(fake_clock().works());
}

TEST_F(DeviceClockTest, ATimerLaunchesExactlyAsOftenAsItIsAsked) {
  int launched = 0;
  LaunchTimer timer([&] { ++launched, gpu.launch(5e-6); }, &clock);

  EXPECT_NEAR(timer.seconds_each(250), 5e-6, 1e-9);
  EXPECT_EQ(launched, 250);
}

TEST_F(DeviceClockTest, ATimerTurnsToTheHostForLaunchesThatKeepWaiting) {
  int launched = 0;
  LaunchTimer timer([&] { ++launched, gpu.launch(5e-6), gpu.wait(); }, &clock);

  for (int i = 0; i < DeviceClock::most_misses; ++i) {
    EXPECT_TRUE(timer.is_on_device());
    timer.seconds_each(1);
  }

  EXPECT_FALSE(timer.is_on_device());
  EXPECT_EQ(launched, DeviceClock::most_misses);
}

}  // namespace
}  // namespace teamtune::test
