#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <random>
#include <teamtune/errors.hpp>

#include "platform/process/reading.hpp"
#include "run/command/figure_check.hpp"

namespace teamtune {
namespace {

struct Reading {
  std::optional<double> seconds{};
  bool is_bare_number = false;
  std::string time_fault{};
};

Reading read_with(const OwnFigure& figure, const std::string& line) try {
  Transcript transcript;
  transcript.add(false, line + '\n');
  const RunTimes times = figure.times_of(transcript, 1);
  return {.seconds = times.seconds, .is_bare_number = times.is_bare_number};
} catch (const InputError& error) {
  return {.time_fault = error.what()};
}

Reading reading_of(const std::string& line, const FigureOptions& options) {
  return read_with(OwnFigure(options), line);
}

struct PrintedCase {
  const char* pattern;
  const char* line;
  double value;
};

TEST(Figure, TimesAreReadAsProgramsPrintThem) {
  const std::vector<PrintedCase> cases{
      {R"(took (\S+))", "took 90 ms", 0.09},
      {R"(took (\S+))", "took 90ms.", 0.09},
      {R"(took (.*))", "took 0.2 Seconds", 0.2},
      {R"(took (\S+))", "took 12 \xC2\xB5s, and so on", 12e-6},
      {R"(took (\d+))", "took 12\x1B[0m [ns]", 12e-9},
      {R"(took (\S+))", "took 90 ms 1000 iterations", 0.09},
      {R"(took (\S+))", "took 3 ms/step", 3e-3},
      {R"(took (\S+))", "took 0.5 hours/ns", 1800},
      {R"(took (\S+))", "took 2 min", 120},
      {R"(mean (\S+))", "mean 1.5 min 1.2 max 1.8", 1.5},
      {R"(took (\S+))", "took 7 s=3", 7},
      {R"(of (\S+))", "Loop time of 1.5 on 4 procs", 1.5},
      {R"(: (\S+))", "Time (ms): 90", 0.09},
      {R"(took (\S+))", "took 0:01:23", 83},
      {R"(took (\S+))", "took 1:23.5", 83.5},
      {R"(took ([0-9.]+))", "took 1:00:01", 3601},
      {R"(([0-9.]+)elapsed)", "0.1system 1:23.50elapsed", 83.5},
      {R"(real\s+(\S+))", "real\t1m23.5s", 83.5},
      {R"(([0-9.]+)s$)", "real\t1m23.5s", 83.5},
      {R"(took (\d+))", "took 1 h 2 min 3 s", 3723},
      {R"(took ([0-9.]+))", "took 1.5e-03 s", 1.5e-3},
      {R"(took (\S+))", "took 1,5 s", 1.5},
      {R"(took (\S+))", "took 0m1,25s", 1.25},
      {R"(took (\S+))", "took 1,234.5 ms", 1.2345},
      {R"(took (\S+))", "took 1s 920ms", 1.92},
      {R"(took (\S+))", "took 2 s, 15 ms/step", 2},
      {R"(took (\S+))", "took 1 minute and 55 seconds", 115},
      {R"(: (\d+))", "TIME: 0 days 0 hours 1 minutes 1 seconds 020 msec", 61.02},
      {R"((\S+) s$)", "1 min, 9.1 s", 69.1},
      {R"((\S+) s$)", "set-up 3 s 9.1 s", 9.1},
      {R"(([0-9:]+)$)", "1-02:00:00", 93600},
      {R"(([0-9.]+)$)", "step 3-1.5", 1.5},
      {R"(cost (\S+))", "cost 10 s/day", 10},
      {R"(cost (\S+))", "cost 2 core-hours/day", 2},
      {R"(time: (\S+))", "time: 0.1  Mflop/s total = 100", 0.1},
      {R"(^run,(\d+))", "run,100,4", 100},
      {R"(^(\d+),)", "15,300", 15},
      {R"((\d+)$)", "64,100,25", 25},
      {R"(^([0-9.]+))", "1.5,2.5", 1.5},
  };
  for (const auto& [pattern, line, seconds] : cases)
    EXPECT_NEAR(reading_of(line, {pattern, ""}).seconds.value_or(0), seconds, 1e-12 * seconds) << line;
}

TEST(Figure, RatesKeepTheirPrefixesAndPeriods) {
  const std::vector<PrintedCase> cases{
      {R"(rate (\S+))", "rate 200", 200},
      {R"(rate (\S+))", "rate 900 MB/s", 9e8},
      {R"(rate (\S+))", "rate 1.2GiB/s", 1.2 * 0x1p30},
      {R"(rate (\S+))", "rate 950 katom-step/s", 95e4},
      {R"(rate (\S+))", "rate 1.1 M items per second", 11e5},
      {R"(rate (\S+))", "rate 2.5 GFLOPS", 25e8},
      {R"(rate (\S+))", "rate 1.5M", 15e5},
      {R"(rate (\S+))", "rate 30 keys/s", 30},
      {R"(rate (\S+))", "rate 864 ns/day", 0.01},
      {R"(rate ([0-9.]+))", "rate 2.00s/it]", 0.5},
      {R"(rate (\S+))", "rate 5 m/s", 5},
      {R"(rate (\S+))", "rate 1.2 PFLOP/s", 1.2e15},
      {R"(rate (\S+))", "rate 800 MTEPS", 8e8},
      {R"(rate (\S+))", "rate 3 gflops", 3e9},
      {R"(rate (\S+))", "rate 1.2 million cells/s", 1.2e6},
  };
  for (const auto& [pattern, line, rate] : cases)
    EXPECT_NEAR(1 / reading_of(line, {"", pattern}).seconds.value_or(1), rate, 1e-12 * rate) << line;
  EXPECT_EQ(reading_of("rate 200 steps/s", {R"(rate (\S+))", ""}).seconds, 0.005);
}

TEST(Figure, ADoubtfulOneIsRefusedWithTheCause) {
  const std::vector<std::array<const char*, 3>> cases{
      {R"(took (\S+))", "took 1,234 s", "decimal comma"}, {R"(took ([0-9.]+))", "took 1,5 s", "decimal comma"},
      {R"(([0-9.]+) s)", "took 1,5 s", "decimal comma"},  {R"(took (\S+))", "took 1.234,5 s", "comma"},
      {R"(took (\S+))", "took 5apples", "not a time"},    {R"(took (\S+))", "took 0 ms", "not a time"},
      {R"(took (\S+))", "took nan s", "not a time"},      {R"(took (\S+))", "took 1:99", "not a time"},
  };
  for (const auto& [pattern, line, cause] : cases) {
    const Reading reading = reading_of(line, {pattern, ""});
    EXPECT_EQ(reading.seconds, std::nullopt) << line;
    EXPECT_THAT(reading.time_fault, testing::HasSubstr(cause)) << line;
  }
}

TEST(Figure, ARateMustBeOneAndKeepItsUnit) {
  EXPECT_THAT(reading_of("in 0.02 s", {.rate_from = R"(in (\S+))"}).time_fault, testing::HasSubstr("give --time-from"));
  EXPECT_THAT(reading_of("at 1'200", {.rate_from = R"(at (\S+))"}).time_fault, testing::HasSubstr("not a rate"));
  const OwnFigure rate({.rate_from = R"(at (\S+))"});
  EXPECT_TRUE(read_with(rate, "at 800 Mzones").seconds);
  EXPECT_TRUE(read_with(rate, "at 900 Mzones").seconds);
  EXPECT_FALSE(read_with(rate, "at 1.2 Gzones").seconds);
}

TEST(Figure, AGivenUnitMakesItATime) {
  const FigureOptions options{.time_from = R"(in (\S+))", .time_unit = "ms"};
  EXPECT_EQ(reading_of("in 40 steps/s", options).seconds, 0.04);
  EXPECT_EQ(reading_of("in 2 s", options).seconds, 2);
  EXPECT_FALSE(reading_of("in 40", options).is_bare_number);
}

TEST(Figure, AnyTimeSurvivesPrintingInAnyUnit) {
  const auto units = std::to_array<std::pair<const char*, double>>(
      {{"ns", 1e-9}, {" us", 1e-6}, {" msec", 1e-3}, {"s", 1}, {" minutes", 60}, {" h", 3600}});
  const std::array<FigureOptions, 3> figures{{{R"(in (\S+))", ""}, {R"(in ([0-9.]+))", ""}, {"in (.*) flat", ""}}};
  std::mt19937 random(1);
  for (int turn = 0; turn < 300; ++turn) {
    const double seconds = std::lognormal_distribution(0.0, 5.0)(random);
    const auto& [unit, size] = units.at(random() % units.size());
    std::array<char, 64> line{};
    std::snprintf(line.data(), line.size(), "run 7: done in %.9g%s flat", seconds / size, unit);
    EXPECT_NEAR(reading_of(line.data(), figures.at(turn % 3)).seconds.value_or(0), seconds, 1e-8 * seconds)
        << line.data();
  }
}

TEST(Figure, AnyTextIsReadOrRefused) {
  const auto pieces = std::to_array<std::string>(
      {"1", "23", "456", ",", ".", ":", " ", "m", "s", "/s", "e", "-", "(", ")", "k", "\xC2"});
  const std::array<FigureOptions, 4> figures{{{"(.+)", ""}, {R"((\d+))", ""}, {"", R"((\S+))"}, {"([ ,.:()]+)", ""}}};
  std::mt19937 random(2);
  for (int turn = 0; turn < 4000; ++turn) {
    std::string line;
    for (auto count = 1 + (random() % 8); count > 0; --count) line += pieces.at(random() % pieces.size());
    const Reading reading = reading_of(line, figures.at(turn % 4));
    EXPECT_NE(reading.seconds > 0, !reading.time_fault.empty()) << line;
  }
}

bool is_refused(RunTimes one, RunTimes other, const FigureOptions& options) {
  FigureCheck check{OwnFigure(options)};
  for (const double noise : {1.0, 1.01, 0.99, 1.02, 1.0}) {
    check.add({one.seconds * noise, one.wall_seconds / noise, one.is_bare_number}, other);
  }
  try {
    check.require_right_way_up();
  } catch (const InputError&) {
    return true;
  }
  return false;
}

TEST(FigureCheck, TellsAnUpsideDownFigureFromALongerStartUp) {
  const FigureOptions time{.time_from = "(.*)"};
  EXPECT_TRUE(is_refused({200, 1, true}, {100, 1.2, true}, time));
  EXPECT_TRUE(is_refused({0.4, 1, true}, {0.2, 2, true}, time));
  EXPECT_TRUE(is_refused({1 / 1.0, 1, true}, {1 / 2.0, 2, true}, {"", "(.*)"}));
  EXPECT_FALSE(is_refused({0.4, 1, true}, {0.2, 1.1, true}, time));
  EXPECT_FALSE(is_refused({0.4, 1, false}, {0.2, 2, false}, time));
  EXPECT_FALSE(is_refused({200, 2, true}, {100, 1, true}, time));
}

}  // namespace
}  // namespace teamtune
