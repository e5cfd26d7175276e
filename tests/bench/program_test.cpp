#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <teamtune/errors.hpp>

#include "platform/kernel_names.hpp"
#include "platform/process/command_line.hpp"
#include "platform/process/reading.hpp"
#include "run/command/rule.hpp"
#include "run/command/space.hpp"

namespace teamtune {
namespace {

using testing::ElementsAre;

std::string random_text(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string text;
  for (auto count = random() % 9; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}

TEST(Rule, AgreesWithTheSameExpressionInCpp) {
  const Rule rule("a * b + 2 <= cores - -c % 3 and (a + b) / 2 != c or mode == 'x y' && a > 4Ki / 1024");
  std::mt19937 random(1);
  for (int turn = 0; turn < 500; ++turn) {
    const auto draw = [&] { return static_cast<int>(random() % 7); };
    const int a = draw();
    const int b = draw();
    const int c = draw();
    const std::string mode = draw() < 3 ? "x y" : "z";
    const bool expected = ((a * b) + 2 <= 16 - (-c % 3) && a + b != 2 * c) || (mode == "x y" && a > 4);
    EXPECT_EQ(rule.allows({{"a", a}, {"b", b}, {"c", c}, {"cores", 16}, {"mode", mode}}), expected);
  }
}

TEST(Rule, BracketsGroupComparisonsAsWellAsSums) {
  const Rule rule("((a + b) * 2 > 4 or (a == 0)) and (b != 1 || ((a) < 2 && c == '<'))");
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < 4; ++b)
      EXPECT_EQ(rule.allows({{"a", a}, {"b", b}, {"c", "<"}}), ((a + b) * 2 > 4 || a == 0) && (b != 1 || a < 2));
  }
  EXPECT_THROW(Rule("(a < 1) + 1 > 0").allows({{"a", 1}}), InputError);
  EXPECT_THROW(Rule("(a < 1").allows({{"a", 1}}), InputError);
}

TEST(Rule, AnyTextIsJudgedOrRefused) {
  std::mt19937 random(2);
  int judged = 0;
  for (int turn = 0; turn < 20'000; ++turn) {
    try {
      Rule(random_text(random, {"a ", "a ", "1 ", "w ", "<", "==", "=", "*", "(", ")", "'", " or ", "-", "\xff"}))
          .allows({{"a", 2}, {"w", "word"}});
      ++judged;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("--where"));
    }
  }
  EXPECT_GT(judged, 10);
}

TEST(CommandLine, AValueIsNeverReadAgain) {
  std::mt19937 random(3);
  for (int turn = 0; turn < 1000; ++turn) {
    const std::string value = "v" + random_text(random, {"{a}", "{b}", "{{a}}", "$", "{", "}", " "});
    EXPECT_THAT(filled({"-{a}{b}", "{{a}}", "${HOME}", "{}"}, {{"a", value}, {"b", 2}}),
                ElementsAre('-' + value + '2', "{a}", "${HOME}", "{}"));
  }
  EXPECT_THAT(placeholders({"{a}${b}${c}{{d}}{a}{1}"}, {"b"}), ElementsAre("a", "b"));
}

TEST(CommandAxis, ValuesStayAsTypedAndRangesAreSpeltOut) {
  EXPECT_THAT(command_axis("x", "8, 08,1e-3,4G,0.5,,ppr:2:node,1\\:2,2:8:x2,-1").values,
              ElementsAre(8, "08", "1e-3", "4G", 0.5, "", "ppr:2:node", "1:2", 2, 4, -1));
}

TEST(Reading, TheLastMatchIsTheTimeInAnyNotation) {
  const OwnFigure time({.time_from = R"(Time.*?([-+.\deED]+))"});
  const auto seconds_in = [&](const std::string& output) {
    Transcript transcript;
    transcript.add(false, output.substr(0, 8));
    transcript.add(true, "between\n");
    transcript.add(false, output.substr(8));
    return time.times_of(transcript, 1).seconds;
  };
  EXPECT_EQ(seconds_in("Time: 12.5.\r\nother 3"), 12.5);
  EXPECT_EQ(seconds_in("Time 7\nTime 2, Time = +1.5D-02"), 0.015);
  EXPECT_THROW(seconds_in("Time 7\nTime -1"), InputError);
  EXPECT_THROW(seconds_in(std::string(Transcript::longest_line - 6, '*') + "Time 125"), InputError);
  std::string numbers;
  while (numbers.size() < 2 * Transcript::longest_line + 20) {
    numbers += "1 ";
    if (numbers.size() % Transcript::longest_line < Transcript::longest_line - 20) continue;
    EXPECT_EQ(seconds_in(numbers + "Time 125 s"), 125) << numbers.size();
  }
}

TEST(Names, AreReadableFromEveryCompiler) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"f", "f"},
      {"Zero forces", "Zero forces"},
      {"3d/halo", "3d/halo"},
      {"x<y", "x<y"},
      {"Kokkos::View::initialization [a]", "Kokkos::View::initialization [a]"},
      {"5ForceIdE/N5ForceIdE4HalfE", "Force<double>/Half"},
      {"Kokkos::Impl::CombinedFunctorReducer<main(int, char**)::<lambda(int, int&)>, Sum<int>, void>",
       "lambda in main"},
      {"app::_GLOBAL__N__faead84f_9_loops_cpp_main::Add<2>", "app::Add<2>"},
      {"_GLOBAL__N__759be12e_6_md_cpp_662b1943::Fields/_GLOBAL__N__759be12e_6_md_cpp_662b1943::Drift", "Fields/Drift"},
      {"__nv_hdl_wrapper_t<false, false, false, __nv_dl_tag<void (*)(int), "
       "&_INTERNAL_ec48f0c8_6_md_cpp_main::_GLOBAL__N__ec48f0c8_6_md_cpp_main::step, 2>, void(int)>",
       "lambda 2 in step"},
      {"MY_INTERNAL_loop::step", "MY_INTERNAL_loop::step"},
      {"Z4mainEUliE0_", "lambda 2 in main"},
      {"*ZN12_GLOBAL__N_15solveEiEUliE_", "lambda 1 in solve"},
      {"ZNK4Grid4stepERKSt6vectorIdSaIdEEEUliE_", "lambda 1 in Grid::step"},
      {"app::solve(Kokkos::View<double*>, int)::<lambda(int)>", "lambda in app::solve"},
      {"__nv_hdl_wrapper_t<false, false, false, __nv_dl_tag<void (*)(View<double*, Cuda>, int), "
       "&(app::solve(View<double*, "
       "Cuda>, int)), 3u>, void (int), double>",
       "lambda 3 in app::solve"},
      {"__nv_hdl_wrapper_t<false, true, false, __nv_dl_tag<int (*)(int, char**), main, 1>, void(int)>",
       "lambda 1 in main"}};
  for (const auto& [given, expected] : cases) EXPECT_EQ(readable_name(given), expected);
}

TEST(Names, AnyLabelHasOne) {
  std::mt19937 random(4);
  for (int turn = 0; turn < 20'000; ++turn) {
    const std::string label = 'k' + random_text(random, {"__nv_", "_tag<", ",", "<", ">", "(", ")", "::{lambda", "#",
                                                         "}", "::<lambda", "/", " ", "&"});
    EXPECT_NO_THROW(readable_name(label)) << label;
    EXPECT_NO_THROW(readable_name("__nv_" + label)) << label;
  }
}

}  // namespace
}  // namespace teamtune
