#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <sstream>
#include <teamtune/errors.hpp>

#include "platform/node/private_folder.hpp"
#include "run/supervisor/culprits.hpp"
#include "verify/program/baseline.hpp"
#include "verify/program/expected.hpp"
#include "verify/program/written.hpp"

namespace teamtune {
namespace {

using Reorders = Leeway::Reorders;

Printed printed(const std::string& text) {
  Printed all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) all.add_line(line);
  return all;
}

bool is_same_result(const std::string& plain, const std::string& tuned, Reorders reorders = Reorders::none) {
  return Expected(printed(plain)).difference(printed(tuned), {.reorders = reorders}).empty();
}

std::string with_number(const char* pattern, const std::string& number) {
  return fmt::format(fmt::runtime(pattern), number);
}

// Each rank prints the pieces in order, and a launcher passes them on as they come.
std::string from_ranks(const std::vector<std::string>& pieces, unsigned seed) {
  std::vector<std::size_t> turns(8 * pieces.size());
  for (std::size_t i = 0; i < turns.size(); ++i) turns[i] = i / pieces.size();
  if (seed > 0) std::ranges::shuffle(turns, std::mt19937(seed));
  std::array<std::size_t, 8> next{};
  std::string text;
  for (const std::size_t rank : turns) text += pieces[next.at(rank)++];
  return text;
}

TEST(PrintedResults, MayBeTornByOtherRanksButNotChanged) {
  const std::vector<std::string> pieces{"WARNING: few cores\n", "  found ", "16", " ranks\n"};
  const std::string plain = from_ranks(pieces, 0) + "energy 1.5\n";
  for (unsigned seed = 1; seed < 50; ++seed) {
    const std::string torn = from_ranks(pieces, seed);
    EXPECT_TRUE(is_same_result(plain, torn + "energy 1.5\n")) << torn;
    EXPECT_TRUE(is_same_result(torn + "energy 1.5\n", plain)) << torn;
    EXPECT_FALSE(is_same_result(plain, torn + "energy 5.1\n")) << torn;
    EXPECT_FALSE(is_same_result(plain, torn + "energy 1.5\nerror: diverged\n")) << torn;
    EXPECT_FALSE(is_same_result(plain, from_ranks({pieces[0], pieces[1], "17", pieces[3]}, seed) + "energy 1.5\n"));
  }
}

TEST(PrintedResults, AreComparedInATornLineToo) {
  const std::string timed = "time 1.0 s\nenergy 1.5\n";
  EXPECT_TRUE(is_same_result(timed, "time 1.0 s energy 1.5\n\n"));
  EXPECT_FALSE(is_same_result(timed, "time 1.0 s energy 9.7\n\n"));
  EXPECT_FALSE(is_same_result("mass 2\nenergy 1.5\n", "mass 2 energy 5.1\n\n"));
}

TEST(PrintedResults, LeaveOutTimesAndRates) {
  for (const char* line : {"done in {} s",
                           "took {}",
                           "Elapsed: {}",
                           "total_time={}",
                           "wallTime {}",
                           "{}ms",
                           "{} seconds",
                           "{} GB/s",
                           "{} GFLOP/s",
                           "{} iterations/s",
                           "Solve (s): {}",
                           "cells per second: {}",
                           "{} cells per second",
                           "FOM = {}",
                           "rate {}",
                           "update rate: {}",
                           "Loop time of {} on 4 procs",
                           "time: 1 {} 3",
                           "step  time\n 1  {}",
                           "at 0:0{}:17",
                           "peak {} MiB"})
    EXPECT_TRUE(is_same_result(with_number(line, "5"), with_number(line, "2"))) << line;
}

TEST(PrintedResults, KeepEveryOtherNumber) {
  for (const char* line :
       {"{}", "events {}", "x={}.", "sum {} time 0.3", "time 0.3 energy {}", "in 0.3 s energy {}", "0.3 s, {}",
        "cells {} seconds 0.3", "mean {} min 0.3", "growth rate {}", "simulated time {}", "step time energy\n1 0.3 {}",
        "1.0D+0{}", "0x1.{}p-3", "hash 3fa9c1e{}", "{}e-300", "Main: div B | charge\nMain: 1e-15 | {}e-19",
        "1234567890123456789{}", "residual {}"}) {
    for (const Reorders reorders : {Reorders::none, Reorders::doubles})
      EXPECT_FALSE(is_same_result(with_number(line, "5"), with_number(line, "6"), reorders)) << line;
  }
  EXPECT_FALSE(is_same_result("steps 20", "steps 21", Reorders::doubles));
  EXPECT_FALSE(is_same_result("Verification PASSED", "Verification FAILED"));
  EXPECT_FALSE(is_same_result("energy 1", "energy -nan"));
  EXPECT_FALSE(is_same_result("energy 1", "energy 1\nenergy 1"));
  EXPECT_FALSE(is_same_result("energy 1", "energy 1\nself-test failed"));
  EXPECT_FALSE(is_same_result("energy 1", "energy 1\nWarning: the solver did not converge"));
}

TEST(PrintedResults, ShowADeniedSuccess) {
  const std::vector<std::pair<std::string, std::string>> verdicts{
      {"solver converged", "solver did not converge"},
      {"Converged", "Not converged"},
      {"converged: true", "converged: false"},
      {"converged = T", "converged = F"},
      {"converged after 120 iterations", "didn't converge after 120 iterations"},
      {"Solution validates", "Solution does not validate"}};
  for (const auto& [good, bad] : verdicts) {
    EXPECT_FALSE(is_same_result(good, bad, Reorders::floats)) << bad;
    EXPECT_TRUE(is_same_result(bad, bad)) << bad;
  }
}

TEST(PrintedResults, KeepAQuantityThatSoundsLikeATime) {
  for (const char* line : {"wall shear stress {}", "Wall temperature: {} K", "max velocity {} m/s", "time step dt = {}",
                           "flow rate {} kg/s", "heating rate {}", "convergence rate {}", "ignition delay time {}"})
    EXPECT_FALSE(is_same_result(with_number(line, "5"), with_number(line, "6"))) << line;
  const auto differs = [](const char* line, const char* first, const char* second, const char* tuned) {
    Expected expected(printed(with_number(line, first)));
    expected.add_plain_run(printed(with_number(line, second)), {});
    return !expected.difference(printed(with_number(line, tuned)), {}).empty();
  };
  for (const char* line : {"energy at final time: {}", "lowest mode {} Hz", "took {} s"}) {
    EXPECT_TRUE(differs(line, "1.23456", "1.23456", "1.73456")) << line;
    EXPECT_FALSE(differs(line, "1.23456", "1.23457", "1.73456")) << line;
    EXPECT_FALSE(differs(line, "0.120000", "0.120000", "0.060000")) << line;
  }
  EXPECT_FALSE(differs("peak {} KiB", "123456", "123456", "123999"));
}

TEST(PrintedResults, OfAnotherConfigMayEchoItButLoseNothing) {
  const auto passes = [](const std::string& the_default, const std::string& other, double first, double second) {
    const Leeway leeway{.reorders = Reorders::floats, .settings = {{first, second}}, .setting_words = "--unroll=2"};
    return Expected(printed("version 2.1\n" + the_default))
        .difference(printed("version 2.1\n" + other), leeway)
        .empty();
  };
  EXPECT_TRUE(passes("on 2 threads", "on 1 threads", 2, 1));
  EXPECT_TRUE(passes("unroll 1", "unroll 2", 1, 2));
  EXPECT_TRUE(passes("bins 64", "bins 128", 64, 128));
  EXPECT_TRUE(passes("part 0 has 8\npart 1 has 8", "part 0 has 16", 2, 1));
  EXPECT_TRUE(passes("WARNING: too many\n  found 2 cores\nsum 7", "sum 7\nwarning: too few", 4, 2));
  EXPECT_FALSE(passes("lost 0", "lost 1", 0, 1));
  EXPECT_FALSE(passes("step 1 sum 3\nstep 2 sum 4", "step 1 sum 3", 2, 1));
  for (const char* other : {"", "energy ******", "energy 1.5\nERROR: lost atoms"})
    EXPECT_FALSE(passes("energy 1.5", other, 0, 0)) << other;
}

TEST(PrintedResults, MayMoveAsAReorderedSumMovesThem) {
  const std::vector<std::pair<std::string, std::string>> moves{
      {"sum 0.12345678901234567", "sum 0.12345678901234612"},
      {"sum 1.23457", "sum 1.23456"},
      {"converged after 113 iterations, residual 8.1e-11, norm 3.14159265",
       "converged after 115 iterations, residual 3e-11, norm 3.14159291"},
      {"it=40 r=9e-7", "it=39 r=4e-7"},
      {"Main: cycle | total mass | div B\nMain: 10 | 1.5 | 2e-15",
       "Main: cycle | total mass | div B\nMain: 10 | 1.5 | 5e-15"},
      {"iter res\n1 0.5\n20 1e-9", "iter res\n1 0.5\n20 2e-9\n21 8e-10"}};
  for (const auto& [plain, tuned] : moves) {
    EXPECT_TRUE(is_same_result(plain, tuned, Reorders::doubles)) << plain;
    EXPECT_FALSE(is_same_result(plain, tuned)) << plain;
  }
  EXPECT_FALSE(is_same_result("113 iterations", "120 iterations", Reorders::doubles));
  EXPECT_FALSE(is_same_result("residual 1e-10", "residual 1e-5", Reorders::doubles));
  EXPECT_FALSE(is_same_result("mass drift 1.2e-15", "mass drift 3.4e-7", Reorders::floats));
  EXPECT_FALSE(is_same_result("ratio 4.7", "ratio 4.8", Reorders::floats));
}

// Lines of ranks in any order, each with a result, a time that has no word, and a name that changes.
TEST(PrintedResults, ShowEachChangedResultAmongNoise) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<int> results(2 + (random() % 10));
    std::ranges::generate(results, [&] { return random() % 1000; });
    const auto run = [&] {
      std::vector<std::string> lines;
      lines.reserve(results.size());
      for (std::size_t rank = 0; rank < results.size(); ++rank)
        lines.push_back(fmt::format("rank {} has {} after {}\n", rank, results[rank], random()));
      std::ranges::shuffle(lines, random);
      return printed(fmt::format("{}wrote run_{}x, 7 blocks", fmt::join(lines, ""), random()));
    };
    Expected expected(run());
    expected.add_plain_run(run(), {});
    ASSERT_EQ(expected.difference(run(), {}), "");
    ++results[random() % results.size()];
    ASSERT_NE(expected.difference(run(), {}), "");
  }
}

TEST(PrintedResults, AreReadFromAnyBytes) {
  std::mt19937 random(2);
  constexpr std::string_view letters = "0159.-+eEdx:#/ ,=snaif\xc2\n";
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 30, ' ');
    std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
    ASSERT_TRUE(is_same_result(text, text)) << text;
  }
}

Printed captured(const std::string& text, bool keeps_order, const char* pattern = R"(=(\S+))") {
  Transcript transcript;
  transcript.add(false, text);
  return captured_in(transcript, compile_pattern("--result-from", pattern), keeps_order);
}

bool are_same_named(const std::string& plain, const std::string& other, bool keeps_order, const Leeway& leeway = {}) {
  return Expected(captured(plain, keeps_order)).difference(captured(other, keeps_order), leeway).empty();
}

class NamedResults : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(InOrderOrNot, NamedResults, testing::Bool());

TEST_P(NamedResults, MoveNoFurtherThanTheyMay) {
  const auto are_same = [](const char* plain, const char* other, const Leeway& leeway = {.least_share = 1e-10}) {
    return are_same_named(plain, other, GetParam(), leeway);
  };
  EXPECT_TRUE(are_same("a=1 b=007", "a=1.00000000001 b=7."));
  EXPECT_FALSE(are_same("a=1", "a=1.00000000001", {}));
  EXPECT_FALSE(are_same("a=1.23456789", "a=1.23456788"));
  EXPECT_FALSE(are_same("residual=1e-20", "residual=0.0"));
  EXPECT_FALSE(are_same("time=0.5", "time=0.6"));
  EXPECT_FALSE(are_same("a=100000000000", "a=100000000001"));
  EXPECT_FALSE(are_same("a=0xe0000000000", "a=0xe0000000001"));
  EXPECT_FALSE(are_same("a=18446744073709551615", "a=18446744073709551614"));
  EXPECT_FALSE(are_same("a=1", "a=1\nb=1"));
  EXPECT_TRUE(are_same("a=0.0 b=100", "a=1e-20 b=101", {.tolerance = {0.02, 1e-12}}));
}

TEST_P(NamedResults, MustBeFiniteNumbers) {
  for (const char* text : {"nothing", "a=none", "a=0x", "a=1 b=nan", "a=1e999"})
    EXPECT_THROW(captured(text, GetParam()), InputError) << text;
}

TEST_P(NamedResults, CountInEveryLine) {
  std::string rest;
  for (std::size_t row = 0; row < Printed::most_rows; ++row) rest += "a=1\n";
  EXPECT_FALSE(are_same_named("a=1\n" + rest, "a=2\n" + rest, GetParam()));
}

TEST_P(NamedResults, KeepTheirOrderOnlyIfAsked) {
  EXPECT_NE(are_same_named("a=1\na=2\nb=3", "b=3\na=2\na=1", GetParam()), GetParam());
}

TEST_P(NamedResults, StayWithTheirSteps) {
  EXPECT_FALSE(are_same_named("step 1 a=1.5\nstep 2 a=2.5", "step 1 a=2.5\nstep 2 a=1.5", GetParam()));
  EXPECT_NE(are_same_named("rank 1 a=1.5\nrank 2 a=2.5", "rank 2 a=2.5\nrank 1 a=1.5", GetParam()), GetParam());
}

TEST_P(NamedResults, HaveTheirSignsAndExponents) {
  const auto are_same = [](const char* plain, const char* other) {
    constexpr const char* bare = "([0-9.]+)[^ ]*$";
    return Expected(captured(plain, GetParam(), bare)).difference(captured(other, GetParam(), bare), {}).empty();
  };
  EXPECT_FALSE(are_same("a 1.5e-3", "a 1.5e-7"));
  EXPECT_FALSE(are_same("a 1.5", "a -1.5"));
  EXPECT_TRUE(are_same("a -1.5D-3", "a -0.0015"));
  EXPECT_TRUE(are_same("a 2.5eV", "a 2.50eV"));
}

TEST(WrittenResults, MayRoundButNotChange) {
  const PrivateFolder folder(std::filesystem::temp_directory_path());
  const auto write = [&](const char* name, std::int32_t count, double value) {
    std::ofstream file(folder.path() / name, std::ios::binary);
    file.write(reinterpret_cast<const char*>(&count), sizeof count);
    file.write(reinterpret_cast<const char*>(&value), sizeof value);
    return Written{{"out.bin", folder.path() / name}};
  };
  const std::vector<Written> plain{write("plain", 3, 0.3)};
  const auto differs = [&](const Written& run, Reorders reorders) {
    const Leeway leeway{.reorders = reorders};
    return !file_difference(run, plain, leeway, &leeway).empty();
  };
  EXPECT_FALSE(differs(write("rounded", 3, 0.1 + 0.2), Reorders::doubles));
  EXPECT_TRUE(differs(write("rounded", 3, 0.1 + 0.2), Reorders::none));
  EXPECT_TRUE(differs(write("doubled", 3, 0.6), Reorders::doubles));
  EXPECT_TRUE(differs(write("counted", 4, 0.3), Reorders::doubles));
  EXPECT_TRUE(differs({}, Reorders::doubles));
  EXPECT_FALSE(have_agreed_files({plain.front(), write("dated", 4, 0.3)}));
}

class WrittenText : public testing::Test {
 protected:
  Written write(const std::string& name, const std::string& text) {
    const std::filesystem::path file = folder_.path() / std::to_string(++count_);
    std::ofstream(file) << text;
    return {{name, file}};
  }

  static bool differs(const Written& run, const std::vector<Written>& plain, bool has_solver = false) {
    const Leeway leeway{.reorders = Reorders::doubles, .remainder = 4e-4, .has_solver = has_solver};
    return !file_difference(run, plain, leeway, nullptr).empty();
  }

 private:
  PrivateFolder folder_{std::filesystem::temp_directory_path()};
  int count_ = 0;
};

TEST_F(WrittenText, InSmallUnitsGetsLessRoom) {
  EXPECT_FALSE(differs(write("u", "1 2.5\n2 -1e-5"), {write("u", "1 2.5\n2 3e-5")}));
  EXPECT_TRUE(differs(write("u", "1 2.1e-4\n2 1e-5"), {write("u", "1 2.1e-4\n2 3e-5")}));
}

TEST_F(WrittenText, OfAFieldKeepsItsOrder) {
  EXPECT_TRUE(differs(write("u", "2.5\n1.5"), {write("u", "1.5\n2.5")}));
  EXPECT_FALSE(differs(write("u", "2.5\n1.5"), {write("u", "1.5\n2.5"), write("u", "2.5\n1.5")}));
  EXPECT_FALSE(differs(write("u", "2 2.5\n1 1.5"), {write("u", "1 1.5\n2 2.5")}));
}

TEST_F(WrittenText, IsFoundUnderAStampedName) {
  const std::vector<Written> plain{write("run_17/u", "1.5"), write("run_23/u", "1.5")};
  EXPECT_FALSE(differs(write("run_31/u", "1.5"), plain));
  EXPECT_TRUE(differs(write("run_31/u", "7.5"), plain));
  EXPECT_TRUE(differs(write("step_21", "1.5"), {write("step_20", "1.5"), write("step_20", "1.5")}));
}

TEST_F(WrittenText, MayBeASolversHistory) {
  const std::string plain = "1 166.3\n2 65.4\n20 2e-10";
  const std::string tuned = "1 166.3\n2 67.9\n20 3e-10\n21 1e-10";
  EXPECT_FALSE(differs(write("history.dat", tuned), {write("history.dat", plain)}, true));
  EXPECT_TRUE(differs(write("history.dat", tuned), {write("history.dat", plain)}));
  EXPECT_TRUE(differs(write("field.dat", tuned), {write("field.dat", plain)}, true));
}

TEST(Culprits, AreExactlyThoseAtFault) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<int> all(1 + (random() % 20));
    std::iota(all.begin(), all.end(), 0);
    std::vector<int> guilty;
    std::ranges::sample(all, std::back_inserter(guilty), 1 + (random() % 3), random);
    const auto fault_with = [&](const std::vector<int>& some) {
      return std::string(std::ranges::find_first_of(some, guilty) == some.end() ? "" : "fault");
    };
    std::vector<int> blamed;
    for (const auto& [culprit, fault] : find_culprits<int>(all, "fault", fault_with)) blamed.push_back(culprit);
    ASSERT_EQ(blamed, guilty);
  }
}

}  // namespace
}  // namespace teamtune
