#include <fstream>
#include <teamtune/lookup.hpp>
#include <thread>

#include "support.hpp"
#include "support/json.hpp"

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
