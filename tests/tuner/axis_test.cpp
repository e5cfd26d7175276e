#include <set>
#include <teamtune/axis.hpp>

#include "support.hpp"
#include "support/text.hpp"

namespace teamtune::test {
namespace {

using Values = std::vector<Value>;

Values parse_as(AxisKind kind, const std::string& list) {
  return parse_axis_values({.name = "rows", .kind = kind, .values = {"left", "right"}}, list);
}

TEST(Axis, ReadsListsRangesAndSuffixes) {
  EXPECT_EQ(parse_as(AxisKind::size, "7, 4Ki,1.5k,1e3,7"), (Values{7, 4096, 1500, 1000}));
  EXPECT_EQ(parse_as(AxisKind::size, "64:4096:x4"), (Values{64, 256, 1024, 4096}));
  EXPECT_EQ(parse_as(AxisKind::size, "1:3,10:35:10"), (Values{1, 2, 3, 10, 20, 30}));
  EXPECT_EQ(parse_as(AxisKind::number, "1:1.3:0.1"), (Values{1.0, 1.1, 1.2, 1.3}));
  EXPECT_EQ(parse_as(AxisKind::size_or_auto, "AUTO,2"), (Values{"auto", 2}));
  EXPECT_EQ(parse_as(AxisKind::count, "0:2"), (Values{0, 1, 2}));
  EXPECT_EQ(parse_as(AxisKind::count, "0:16:x4"), (Values{0, 1, 4, 16}));
  EXPECT_EQ(parse_as(AxisKind::text, R"(a\,b.mtx,c:d)"), (Values{"a,b.mtx", "c:d"}));
}

TEST(Axis, RefusesWhatIsNoSize) {
  for (const char* bad : {"0", "-1", "abc", "1.5", "nan", "inf", "", "1,,2", "4Kx", "1e300", "8:1", "1:8:x1", "1:8:0",
                          "1:2:3:4", "auto"}) {
    EXPECT_THAT([&] { parse_as(AxisKind::size, bad); }, refuses("axis rows")) << bad;
  }
}

TEST(Axis, RefusesAHugeRangeWithoutExpandingIt) {
  EXPECT_THAT([] { parse_as(AxisKind::size, "1:1T"); }, refuses("limit of 10000"));
}

TEST(Axis, SuggestsTheNearestChoice) {
  EXPECT_THAT([] { parse_as(AxisKind::choice, "rihgt"); }, refuses("did you mean 'right'"));
  EXPECT_THAT([] { parse_as(AxisKind::choice, "diagonal"); }, refuses("choose from left, right"));
}

TEST(Axis, RandomTextGivesSizesOrAnInputError) {
  std::mt19937 random(7);
  const std::string alphabet = "0123456789012,,::x.-eKi ";
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto length = random() % 8; length > 0; --length) text += alphabet[random() % alphabet.size()];
    try {
      for (const Value& value : parse_as(AxisKind::size, text))
        ASSERT_TRUE(value.is_integer() && value.number() >= 1) << text;
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("axis rows: "));
    }
  }
  EXPECT_GT(accepted, 300);
}

TEST(Axis, EveryNumberSurvivesItsOwnSpelling) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 1000; ++round) {
    const Value value = std::exp(std::normal_distribution<>(0, 10)(random));
    ASSERT_EQ(parse_as(AxisKind::number, value.text()), Values{value});
  }
}

TEST(Axis, CombinationsAreCompleteAndDistinct) {
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    std::vector<Axis> axes;
    for (auto left = random() % 5; left > 0; --left) {
      axes.push_back({.name = std::to_string(left),
                      .values = parse_as(AxisKind::size, "1:" + std::to_string(1 + (random() % 4)))});
    }
    std::set<std::string> keys;
    for (const Settings& settings : combinations(axes)) keys.insert(settings.key());
    ASSERT_EQ(static_cast<double>(keys.size()), count_combinations(axes));
  }
}

TEST(Settings, KeysIgnoreOrderAndTellNumbersFromWords) {
  EXPECT_EQ((Settings{{"a", 1}, {"b", "x"}}.key()), (Settings{{"b", "x"}, {"a", 1.0}}.key()));
  EXPECT_NE((Settings{{"a", 1}}.key()), (Settings{{"a", "1"}}.key()));
  EXPECT_NE((Settings{{"a", "x b=y"}}.key()), (Settings{{"a", "x"}, {"b", "y"}}.key()));
}

TEST(Text, ReadsAndPrintsDurations) {
  EXPECT_EQ(parse_duration("--timeout", "250ms"), 0.25);
  EXPECT_EQ(parse_duration("--timeout", "5m"), 300);
  EXPECT_THAT([] { parse_duration("--timeout", "-1s"); }, refuses("--timeout"));
  EXPECT_EQ(format_seconds(162.4e-6), "162 us");
  EXPECT_EQ(format_seconds(0.99999e-3), "1 ms");
  EXPECT_EQ(format_bytes(1023), "1023 B");
}

}  // namespace
}  // namespace teamtune::test
