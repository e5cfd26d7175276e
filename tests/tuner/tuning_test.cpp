#include "measure/tuning.hpp"

#include <fstream>

#include "measure/confirmation.hpp"
#include "support.hpp"
#include "table/table.hpp"

namespace teamtune::test {
namespace {

class Tuning : public testing::Test {
 protected:
  /// Sweeps into the journal as a new command would, and returns the table's entry.
  Entry sweep(FakeExperiment& fake) const {
    JournalWriter journal(file.path);
    journal.acquire();
    journal.start("sweep");
    journal.machine({.id = "m", .facts = {}, .warnings = {}});
    const ProblemId id{.machine = "m", .workload = "fake", .problem = {{"rows", 8}}};
    journal.setup(id);
    tune_problem(fake, id,
                 {.effort = {},
                  .request = "r",
                  .make_search = [](const Space& space) { return random_search(space, {space.front().config}, 1); }},
                 journal);
    const Journal reread = read_journal(file.path);
    return make_entry(reread, reread.problems().front()).value_or(Entry());
  }

  void store(const std::string& text) const { std::ofstream(file.path) << text; }

  TempFile file;
};

TEST_F(Tuning, FindsTheWinnerAndItsSpeedup) {
  FakeExperiment fake({4e-3, 3e-3, 1e-3, 2e-3, 9});
  fake.noise = 0.02;

  const Entry entry = sweep(fake);

  EXPECT_EQ(entry.best.config.text(), "n=2");
  EXPECT_THAT(entry.speedup,
              testing::Optional(testing::FieldsAre(testing::DoubleNear(4, 0.1), testing::Lt(4), testing::Gt(4))));
}

TEST_F(Tuning, AConfigThatGoesWrongInTheConfirmationLoses) {
  FakeExperiment fake({4e-3, 1e-3, 2e-3});
  fake.is_wrong = [](const Settings& config, std::int64_t launches) { return config.at("n") == 1 && launches > 12; };

  EXPECT_EQ(sweep(fake).best.config.text(), "n=2");
}

TEST_F(Tuning, LuckInTheFirstPassDoesNotReachTheTable) {
  FakeExperiment fake({2e-3, 2e-3});
  fake.seconds = [&](const Settings& config) { return config.at("n") == 1 && fake.launches["n=1"] < 7 ? 1e-3 : 2e-3; };

  EXPECT_EQ(sweep(fake).best.config.text(), "n=0");
}

TEST_F(Tuning, AWiderSpaceMeasuresOnlyWhatIsNew) {
  FakeExperiment narrow({1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 2e-3});
  FakeExperiment wide({1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 2e-3, 5e-4});
  sweep(narrow);

  EXPECT_EQ(sweep(wide).best.config.text(), "n=7");
  EXPECT_FALSE(wide.launches.contains("n=6"));
}

TEST_F(Tuning, AJournalCutAnywhereResumesToTheSameAnswer) {
  FakeExperiment first({3e-3, 1e-3, 2e-3});
  sweep(first);
  const std::string whole = read_file(file.path);
  std::mt19937 random(9);
  for (int round = 0; round < 60; ++round) {
    // Every other cut falls just before a line's end.
    const std::size_t cut = random() % whole.size();
    store(whole.substr(0, round % 2 == 0 ? cut : whole.find('\n', cut)));
    FakeExperiment again({3e-3, 1e-3, 2e-3});
    ASSERT_EQ(sweep(again).best.config.text(), "n=1") << cut;
    ASSERT_EQ(read_journal(file.path).problems().front().measurements().size(), 3) << cut;
  }
}

TEST_F(Tuning, ADamagedOrForeignJournalIsRefusedAndLeftAlone) {
  const std::string start = R"({"kind":"start","format":"teamtune-journal","time":"t","version":)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {start + "1}\n{\"kind\":\n{}\n", "line 2: not valid JSON"},
      {start + "2}\n", "needs a newer teamtune"},
      {"{\"a\":1}\n", "not a teamtune journal"},
      {"my notes", "line 1"},
      {start + "1}\r{}\r", "CR alone"},
      {std::string(100'000, '[') + '\n', "limit of 64"}};
  for (const auto& [text, cause] : cases) {
    store(text);
    EXPECT_THAT([&] { JournalWriter(file.path).acquire(); }, refuses(cause));
    EXPECT_EQ(read_file(file.path), text);
  }
}

TEST(Confirmation, BatchesAlikeAfterASweepAndASearch) {
  FakeExperiment fake({1.25e-4});
  const std::vector<Measurement> finalists{{.config = fake.candidates[0].config, .seconds = {1.25e-4}}};

  EXPECT_EQ(confirm(fake, finalists, {.effort = Effort(), .seed = 1}).front().batch, 8);
  EXPECT_EQ(confirm(fake, finalists, {.effort = Effort().for_search(), .seed = 1}).front().batch, 8);
}

Confirmation confirm_all(FakeExperiment& fake, double settle_seconds) {
  std::vector<Measurement> finalists(fake.candidates.size());
  std::ranges::transform(fake.candidates, finalists.begin(), [&](const Candidate& candidate) {
    return Measurement{.config = candidate.config, .seconds = {fake.seconds(candidate.config)}};
  });
  return confirm(fake, finalists, {.effort = {.settle_seconds = settle_seconds}, .seed = 1});
}

TEST(Confirmation, OutlastsWhatAnUnlikeFinalistLeftBehind) {
  for (const double seconds : {2e-5, 5e-4, 3e-3}) {
    FakeExperiment fake({2 * seconds, seconds});
    fake.carry_over_seconds = 1.5e-3;

    EXPECT_GT(std::ranges::max(confirm_all(fake, 0).back().seconds), 1.3 * seconds);
    for (const Measurement& finalist : confirm_all(fake, 2e-3))
      EXPECT_THAT(finalist.seconds, testing::Each(testing::DoubleEq(fake.seconds(finalist.config)))) << seconds;
  }
}

TEST(Confirmation, CloseRivalsSettleOnlyOnce) {
  FakeExperiment settled({1e-4, 1.1e-4});
  FakeExperiment plain({1e-4, 1.1e-4});
  confirm_all(settled, 2e-3);
  confirm_all(plain, 0);

  EXPECT_LT(settled.launches["n=0"] + settled.launches["n=1"], plain.launches["n=0"] + plain.launches["n=1"] + 20);
}

TEST(Confirmation, KeepsNoFactOfAnEarlierOnesSamples) {
  FakeExperiment fake({1e-3});
  const Measurement earlier{.config = fake.candidates[0].config,
                            .seconds = {1e-3, 1e-3, 1e-3, 1e-3},
                            .facts = {{"rounds_by_process", "2 2"}, {"cpu_wait_share", 0.5}, {"own", 1}}};

  EXPECT_EQ(confirm(fake, {earlier}, {.effort = Effort(), .seed = 1}).front().facts.text(), "own=1");
}

TEST(Finalists, IncludeTheWinnersSmallerPools) {
  ProblemRecord record({});
  record.default_config = {{"team", 1}, {"token_factor", 1}};
  const auto add = [&](int team, double factor, double seconds) {
    record.add({.config = {{"team", team}, {"token_factor", factor}}, .seconds = {seconds}});
  };
  add(1, 1, 9);
  add(2, 2, 1);
  add(4, 1, 1.1);
  add(2, 1.2, 1.2);
  add(2, 4, 1.3);

  std::vector<std::string> chosen;
  for (const Measurement& measurement : choose_finalists(record, 1)) chosen.push_back(measurement.config.text());

  EXPECT_THAT(chosen,
              testing::ElementsAre("team=1 token_factor=1", "team=2 token_factor=2", "team=2 token_factor=1.2"));
}

}  // namespace
}  // namespace teamtune::test
