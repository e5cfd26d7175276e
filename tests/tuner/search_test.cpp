#include "search/search.hpp"

#include <set>
#include <sstream>
#include <teamtune/axis.hpp>

#include "measure/verdict.hpp"
#include "recorded/replay.hpp"
#include "recorded/t4.hpp"
#include "support.hpp"
#include "support/json.hpp"
#include "table/answering.hpp"

namespace teamtune::test {
namespace {

// 300 configs in a bowl around a=13, b=3, form=y, of which one in eleven fails.
Recording bowl() {
  const auto upto = [](const char* range) { return parse_axis_values({.name = "", .values = {}}, range); };
  Recording recording;
  for (const Settings& config : combinations({{.name = "a", .values = upto("1:20")},
                                              {.name = "b", .values = upto("1:5")},
                                              {.name = "form", .values = {"x", "y", "z"}}})) {
    const double distance = (std::abs(config.at("a").number() - 13) / 4) + std::abs(config.at("b").number() - 3) +
                            (config.at("form") == "y" ? 0 : 1);
    Measurement measurement{.config = config, .seconds = {1e-3 * std::exp(distance)}};
    if (recording.measurements.size() % 11 == 5) measurement = {.config = config, .status = Status::crashed};
    recording.measurements.push_back(measurement);
  }
  recording.default_config = recording.measurements.front().config;
  return recording;
}

std::vector<std::size_t> visited(const Replay& run) {
  std::vector<std::size_t> indices(run.trace.size());
  std::ranges::transform(run.trace, indices.begin(), &Visit::index);
  return indices;
}

Space space_of(const Recording& recording) {
  Space space;
  for (const Measurement& measurement : recording.measurements)
    space.push_back(
        {.config = measurement.config, .skip_reason = measurement.status == Status::skipped ? "illegal" : ""});
  return space;
}

// The configs that a search asks for, to its end.
std::vector<std::size_t> walk(Search& search, const Recording& recording) {
  std::vector<std::size_t> order;
  while (const auto index = search.next()) {
    order.push_back(*index);
    const std::vector<double>& seconds = recording.measurements[*index].seconds;
    search.tell(*index, seconds.empty() ? std::nullopt : std::optional(seconds.front()));
  }
  return order;
}

TEST(Search, FindsTheOptimumThatRandomSearchMisses) {
  const Recording recording = bowl();
  const auto hits = [&](bool at_random) {
    int count = 0;
    for (int seed = 0; seed < 10; ++seed) {
      count += recording.measurements[replay(recording, 40, seed, at_random).pick.value_or(0)].config.text() ==
                       "a=13 b=3 form=y"
                   ? 1
                   : 0;
    }
    return count;
  };
  EXPECT_EQ(hits(false), 10);
  EXPECT_LE(hits(true), 4);
}

TEST(Search, SoonTriesAFormThatHasOneConfig) {
  Recording recording = bowl();
  recording.measurements.push_back({.config = {{"a", 2}, {"b", 5}, {"form", "rare"}}, .seconds = {5e-4}});
  for (int seed = 0; seed < 10; ++seed) EXPECT_EQ(replay(recording, 30, seed, false).pick, 300) << seed;
}

TEST(Search, ASeedGivesOnePathThatStartsAtTheDefault) {
  const Recording recording = bowl();
  EXPECT_EQ(visited(replay(recording, 20, 7, false)), visited(replay(recording, 20, 7, false)));
  EXPECT_NE(visited(replay(recording, 20, 7, false)), visited(replay(recording, 20, 8, false)));
  EXPECT_EQ(replay(recording, 20, 7, false).trace.front().index, 0);
}

TEST(Search, VisitsEveryLegalConfigOfAnySpaceOnce) {
  std::mt19937 random(6);
  for (int round = 0; round < 30; ++round) {
    Recording recording = bowl();
    std::ranges::shuffle(recording.measurements, random);
    recording.measurements.resize(1 + (random() % 25));
    for (Measurement& measurement : recording.measurements) {
      if (random() % 4 == 0) measurement.status = Status::skipped;
    }
    const Space space = space_of(recording);
    const auto search = guided_search(space, {}, round, {});
    const auto indices = walk(*search, recording);
    const std::size_t legal = recording.measurements.size() -
                              std::ranges::count(recording.measurements, Status::skipped, &Measurement::status);
    ASSERT_EQ(indices.size(), legal);
    ASSERT_EQ(std::set(indices.begin(), indices.end()).size(), legal);
  }
}

TEST(Search, TriesItsStartsThenTheFirstGuessesAndStopsWhenStalled) {
  Recording flat = bowl();
  for (Measurement& measurement : flat.measurements) measurement.seconds = {1};
  Space space = space_of(flat);
  space[40].outlook = first_guess;
  const auto search =
      until_stalled(guided_search(space, {space[0].config, {{"a", 99}}, space[77].config}, 1, {}), space);

  const auto order = walk(*search, flat);

  EXPECT_THAT(std::span(order).first(3), testing::ElementsAre(0, 77, 40));
  EXPECT_EQ(order.size(), 53);
}

TEST(Search, StopsSoonerWhenAllThatIsLeftLooksHopeless) {
  Recording recording = bowl();
  for (Measurement& measurement : recording.measurements)
    measurement.seconds = {measurement.config.at("b") == 1 && measurement.config.at("a").number() < 4 ? 1 : 100.0};
  Space space = space_of(recording);
  for (std::size_t i = 0; i < space.size(); ++i) space[i].outlook = recording.measurements[i].seconds[0] > 1 ? -2 : 0;

  EXPECT_LT(walk(*until_stalled(guided_search(space, {space[0].config}, 1, {}), space), recording).size(), 25);
}

TEST(Search, FindsAWinnerThatItsKindThoughtPoorlyOf) {
  Recording recording = bowl();
  for (Measurement& measurement : recording.measurements)
    measurement.facts.set(outlook_fact, measurement.config.at("form") == "y" ? -1 : 0);
  for (int seed = 0; seed < 10; ++seed)
    EXPECT_EQ(recording.measurements[replay(recording, 50, seed, false).pick.value_or(0)].config.text(),
              "a=13 b=3 form=y")
        << seed;
}

TEST(Replay, TimesALoneLaunchNoBetterThanItsClockWould) {
  Recording recording{.default_config = {{"n", 0}}, .measurements = {}};
  for (int n = 0; n < 10; ++n)
    recording.measurements.push_back(
        {.config = {{"n", n}}, .seconds = {1e-5 * (n + 1)}, .batch = 100, .facts = {{clock_fact, device_clock}}});
  std::deque<ProblemRecord> replayed;

  replay(recording, 10, 1, false, &replayed);

  const Measurement& loser = *replayed.front().find({{"n", 1}});
  EXPECT_EQ(loser.batch, 1);
  EXPECT_THAT(std::abs(loser.seconds.front() - 2e-5),
              testing::AllOf(testing::Gt(0), testing::Lt(4 * device_clock_error)));
}

TEST(Neighbours, DistanceIsOnALogScale) {
  EXPECT_THAT(problem_distance({{"rows", 8}, {"layout", "left"}}, {{"layout", "left"}, {"rows", 64}}),
              testing::Optional(3));
  EXPECT_EQ(problem_distance({{"layout", "left"}}, {{"layout", "right"}}), std::nullopt);
}

TEST(T4, ExportReadsBack) {
  ProblemRecord record({});
  record.default_config = {{"n", "auto"}};
  record.add({.config = {{"n", "auto"}}, .seconds = {0.5, 0.25}});
  record.add({.config = {{"n", 2}}, .status = Status::wrong});
  std::ostringstream text;
  write_t4(text, {}, record);

  const Recording recording = decode_t4(parse_json(text.str()), {});

  EXPECT_EQ(recording.default_config.text(), "n=auto");
  EXPECT_THAT(recording.measurements[0].seconds, testing::Pointwise(testing::DoubleNear(1e-12), {0.5, 0.25}));
  EXPECT_NE(recording.measurements[1].status, Status::ok);
}

TEST(T4, ReadsTheQuirksOfPublishedFiles) {
  const Recording recording = decode_t4(parse_json(R"({"metadata": {"timeunit": "miliseconds"}, "results": [
      {"configuration": {"x": true}, "times": {}, "invalidity": "correct", "measurements": [{"name": "time", "value": 2, "unit": ""}]},
      {"configuration": {"x": false}, "times": {}, "invalidity": "runtime", "measurements": [{"name": "time", "value": "Failed"}]}]})"),
                                        {});

  EXPECT_THAT(recording.measurements[0].seconds, testing::ElementsAre(2e-3));
  EXPECT_EQ(recording.measurements[1].status, Status::crashed);
  EXPECT_THAT([] { decode_t4(parse_json(R"({"results": [{}]})"), {}); }, refuses("result 1"));
}

TEST(BreakEven, IsTheSetUpOverTheGainOrNever) {
  const Settings setup{{"setup_seconds", 9.9}};
  const Confirmation finalists{{.config = {}, .seconds = {3, 3, 3}},
                               {.config = {}, .seconds = {2, 2, 2}},
                               {.config = {}, .seconds = {1.5, 1.5, 1.5}, .facts = setup},
                               {.config = {}, .seconds = {1.99, 1.99, 1.99}, .facts = setup}};

  EXPECT_FALSE(break_even(finalists, 0, 0).has_value());
  EXPECT_THAT(break_even(finalists, 2, 0), testing::Optional(testing::FieldsAre(20, false)));
  EXPECT_THAT(break_even(finalists, 3, 0), testing::Optional(testing::FieldsAre(INFINITY, false)));
}

}  // namespace
}  // namespace teamtune::test
