#include <fstream>
#include <teamtune/lookup.hpp>
#include <thread>

#include "support.hpp"
#include "support/json.hpp"
#include "table/answering.hpp"
#include "table/table_answers.hpp"

namespace teamtune::test {
namespace {

class Lookup : public testing::Test {
 protected:
  void add(const Settings& problem, int team_size, const Settings& machine = {}) {
    Settings facts{{"backend", "OpenMP"}, {"cpu", "ours"}, {"threads", 4}};
    facts.update(machine);
    entries.push_back({{"workload", "gemv"},
                       {"problem", encode(problem)},
                       {"machine", encode(Machine{.id = "m", .facts = facts, .warnings = {}})},
                       {"best", {{"team_size", team_size}}},
                       {"default", {{"team_size", "auto"}}}});
  }

  Table load() const {
    std::ofstream(file.path) << Json{{"format", "teamtune-table"}, {"version", 1}, {"entries", entries}};
    return {file.path, device, OnError::raise};
  }

  static std::string describe(const Choice& choice) {
    return std::string(to_string(choice.match)) + ' ' + choice.config.text();
  }

  Device device{.backend = "OpenMP", .cpu = "ours", .gpu = "", .threads = 4, .mpi = "MPICH 4"};
  Json entries = Json::array();
  TempFile file;
};

TEST_F(Lookup, IsExactThenNearestOnALogScaleThenDefault) {
  add({{"rows", 10}, {"layout", "right"}}, 1);
  add({{"rows", 1000}, {"layout", "right"}}, 2);
  const Table table = load();

  EXPECT_EQ(describe(table.lookup("gemv", {{"rows", 10}})), "exact team_size=1");
  EXPECT_EQ(describe(table.lookup("gemv", {{"rows", 101}})), "nearest team_size=2");
  EXPECT_EQ(describe(table.lookup("gemv", {{"layout", "right"}})), "nearest team_size=2");
  EXPECT_EQ(describe(table.lookup("gemv", {{"rows", 10}, {"layout", "left"}})), "default team_size=auto");
  EXPECT_THROW(table.lookup("spmv", {{"rows", 10}}), InputError);
  EXPECT_THROW(table.lookup("gemv", {{"row", 10}}), InputError);
  EXPECT_EQ(describe(Table(file.path, device).lookup("spmv", {{"rows", 10}})), "default ");
}

TEST_F(Lookup, LeavesOutOtherDevicesAndPrefersOurThreadCount) {
  add({{"rows", 10}}, 1, {{"backend", "Cuda"}});
  add({{"rows", 10}}, 2, {{"cpu", "theirs"}});
  add({{"rows", 10}}, 3, {{"ranks", 2}, {"mpi", "Open MPI"}});
  add({{"rows", 99}}, 4);
  add({{"rows", 99}}, 6, {{"sampling", "quick"}});
  add({{"rows", 99}}, 5, {{"threads", 64}});

  EXPECT_EQ(describe(load().lookup("gemv", {{"rows", 10}})), "nearest team_size=4");
}

TEST_F(Lookup, RememberedAnswersAreRightOnEveryThreadAndForEveryTable) {
  for (int rows = 1; rows < 5000; rows *= 3) add({{"rows", rows}}, rows);
  const Table table = load();
  const Table empty;
  const auto ask = [&](int seed) {
    std::mt19937 random(seed);
    for (int round = 0; round < 3000; ++round) {
      const auto rows = 1 + (random() % 2000);
      ASSERT_EQ(&table.lookup("gemv", {{"rows", rows}}), &table.find("gemv", {{"rows", rows}}));
      ASSERT_EQ(empty.lookup("gemv", {{"rows", rows}}).match, Match::fallback);
    }
  };
  const std::jthread other(ask, 1);
  ask(2);
}

Settings random_problem(std::mt19937& random) {
  const std::array<Value, 12> values{0, 0.1, 0.5, 1, 2, 3, 4, 8, 100, 4096, "left", "right"};
  Settings problem;
  for (const char* axis : {"rows", "cols", "layout"}) {
    if (random() % 8 > 0) problem.set(axis, values.at(random() % values.size()));
  }
  return problem;
}

TEST_F(Lookup, ALargeTableOffersItsEntriesAsAScanOfAllWould) {
  std::mt19937 random(5);
  for (int number = 0; number < 600; ++number) {
    add(random_problem(random), number,
        {{"threads", 1 + (random() % 6)}, {"sampling", random() % 2 == 0 ? "full" : "quick"}});
    if (random() % 10 == 0) entries.back()["facts"] = {{"wrong_at", "rows=1"}};
  }
  const Table table = load();
  const std::vector<TableRow> rows = read_table(file.path);
  const Settings asker = asker_with(device.threads);
  for (int round = 0; round < 500; ++round) {
    const Settings problem = random_problem(random);
    std::set<const TableRow*> refused;
    const auto counts = [&](const TableRow& row) { return !refused.contains(&row); };
    const Choice& last = table.find("gemv", problem, [&](const Choice& choice) {
      const auto [row, is_exact] = answering_entry(rows, problem, asker, counts);
      EXPECT_EQ(describe(choice), row == nullptr ? "" : (is_exact ? "exact " : "nearest ") + row->best.text())
          << problem.text();
      refused.insert(row);
      return random() % 3 == 0;
    });
    if (last.match != Match::fallback) continue;
    EXPECT_EQ(answering_entry(rows, problem, asker, counts).entry, nullptr) << problem.text();
  }
}

TEST_F(Lookup, AKernelGetsOnlyEntriesThatNameNoOther) {
  add({{"rows", 1000}}, 1);
  for (const auto& [kernel, family, rows] : {std::tuple("a", "f", 100), {"a", "g", 10}, {"b", "f", 10}}) {
    add({{"rows", rows}}, rows);
    entries.back()["facts"] = {{"kernel", kernel}, {"kernel_family", family}};
  }
  const Table table = load();
  const auto answer_for = [&](const char* kernel) {
    const KernelSet only = KernelSet::fitting(kernel, "f");
    return describe(table.answers().find("gemv", {{"rows", 10}}, nullptr, &only));
  };
  EXPECT_EQ(answer_for("a"), "nearest team_size=100");
  EXPECT_EQ(answer_for("b"), "exact team_size=10");
  EXPECT_EQ(answer_for("c"), "nearest team_size=1");
}

TEST_F(Lookup, DamageToAnEntryThatNobodyAsksForIsRefusedAtOnce) {
  add({{"rows", 10}}, 1);
  add({{"rows", 20}}, 2, {{"cpu", "theirs"}});
  const Json whole = entries[1];
  const auto damages = Json::parse(R"([{"workload": null}, {"workload": 1}, {"problem": {"rows": [1]}}, {"best": null},
      {"best": {"team_size": true}}, {"default": []}, {"machine": {"id": null}}, {"facts": {"kernel": {"a": 1}}},
      {"ties": [{}]}, {"ties": 1}, {"variants": [{"config": {}}]}, {"variants": [{"config": {}, "seconds": "1"}]},
      {"fallback": {"config": 1}}, {"verdict": 1}, {"speedup": "2"}, {"speedup_interval": []},
      {"speedup_interval": [1, "2"]}, {"speedup_interval": 1}, {"left_out": 1}, {"left_out": {"config": {}}},
      {"left_out": {"reason": "it was wrong"}}, {"left_out": {"config": {}, "reason": 1}}])");
  for (const Json& damage : damages) {
    entries[1] = whole;
    entries[1].merge_patch(damage);
    EXPECT_THAT([&] { load(); }, refuses("entry 2: " + damage.begin().key())) << damage;
  }
}

TEST_F(Lookup, AnswersComeFromTheFileAsItWasWhenItWasOpened) {
  add({{"rows", 10}}, 1);
  const Table table = load();
  entries[0]["best"]["team_size"] = 2;
  EXPECT_EQ(describe(load().lookup("gemv", {{"rows", 10}})), "exact team_size=2");
  EXPECT_EQ(describe(table.lookup("gemv", {{"rows", 10}})), "exact team_size=1");
}

TEST_F(Lookup, ReadsMembersInAnyOrderAndWithEscapes) {
  std::ofstream(file.path) << "\xEF\xBB\xBF"
                           << R"({"entries": [{"b\u0065st": {"form": "a\"b"}, "default": {}, "machine": "\u006d",
      "problem": {"rows": 1E1}, "workload": "fl\u00fcx"}], "format": "teamtune-table",
      "machines": [{"backend": "OpenMP", "cpu": "ours", "id": "m"}], "version": 2})";
  EXPECT_EQ(describe(Table(file.path, device, OnError::raise).lookup("flüx", {{"rows", 10}})), "exact form=a\"b");
}

TEST_F(Lookup, ABadFileWarnsOnceOrThrows) {
  for (const char* text : {"", "{", "[]", R"({"format":"teamtune-table","version":3,"entries":[]})",
                           R"({"format":"teamtune-table","version":1,"entries":[1]})"}) {
    std::ofstream(file.path) << text;
    testing::internal::CaptureStderr();
    const Table table(file.path, device);
    EXPECT_EQ(table.lookup("gemv", {}).match, Match::fallback);
    EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 1) << text;
    EXPECT_THAT([&] { Table(file.path, device, OnError::raise); }, refuses(file.path)) << text;
  }
}

}  // namespace
}  // namespace teamtune::test
