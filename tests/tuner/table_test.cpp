#include <fstream>
#include <set>

#include "support.hpp"
#include "table/measured.hpp"
#include "table/table_merge.hpp"
#include "table/table_text.hpp"

namespace teamtune::test {
namespace {

// Few values of everything, so that entries often meet.
class RandomTables {
 public:
  explicit RandomTables(unsigned seed) : random_(seed) {}

  bool has_faults = false;
  bool has_weak_entries = false;

  // As version 1 has it, in no order.
  Json table() {
    Json entries = Json::array();
    for (int count = pick({0, 3, 10, 30}); count > 0; --count) entries.push_back(entry());
    return {{"format", table_format}, {"version", 1}, {"entries", entries}};
  }

 private:
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return *(items.begin() + (random_() % items.size()));
  }

  Json entry() {
    const std::string workload = pick({"site", "other site", "plain", "reader"});
    const bool is_site = workload.ends_with("site");
    Settings machine{{"backend", "OpenMP"}, {"cpu", pick({"a", "b"})}, {"threads", pick({1, 8})}};
    machine.update(
        {{"build", pick({"old", "new"})}, {"sampling", has_weak_entries ? pick({"full", "quick"}) : "full"}});
    if (is_site) machine.set("tuned_in", "application");
    Json json{{"workload", workload},
              {"problem", {{"n", pick({10, 1000})}}},
              {"machine", encode(Machine{.id = machine.text(), .facts = machine, .warnings = {}})},
              {"best", {{"form", pick({0, 1, 2})}}},
              {"default", {{"form", 0}}},
              {"seconds", std::generate_canonical<double, 53>(random_)},
              {"facts", Json::object()}};
    if (is_site) json["facts"]["kernel"] = pick({"k1", "k2"});
    if (workload == "reader") json["problem"]["input_digest"] = pick({"x", "y"});
    if (json["best"] == json["default"]) {
      if (has_weak_entries) json["verdict"] = pick({"no_gain", "undecided"});
      if (has_faults && pick({true, false}))
        json["left_out"] = {{"config", {{"form", pick({1, 2})}}}, {"reason", "it was wrong"}};
    } else if (has_faults && pick({true, false, false, false})) {
      json["facts"]["wrong_at"] = json["problem"]["n"] == 10 ? "n=1000" : "n=10";
    }
    return json;
  }

  std::mt19937 random_;
};

class Tables : public testing::Test {
 protected:
  StoredTable read(const std::string& text) const {
    std::ofstream(file.path) << text;
    return read_stored_table(file.path);
  }

  std::string merged(const std::vector<std::string>& texts) const {
    std::vector<NamedTable> inputs;
    inputs.reserve(texts.size());
    for (const std::string& text : texts) inputs.push_back({.name = "input", .table = read(text)});
    return table_text(merge_tables(std::move(inputs)).table);
  }

  // What applications get, between and at the tuned sizes and threads.
  std::vector<std::string> answers(const std::string& text) const {
    std::ofstream(file.path) << text;
    std::vector<std::string> all;
    for (const auto& [cpu, threads] : {std::pair("a", 1), {"a", 3}, {"a", 8}, {"b", 8}}) {
      const Table table(file.path, {.backend = "OpenMP", .cpu = cpu, .gpu = "", .threads = threads}, OnError::raise);
      for (const char* workload : {"site", "other site", "plain", "reader"}) {
        for (const int size : {10, 50, 1000}) {
          for (const char* kernel : {"k1", "k2"}) {
            const auto applies = [&](const Choice& entry) { return entry.facts.text_or("kernel", kernel) == kernel; };
            const Choice choice = table.has(workload) ? table.find(workload, {{"n", size}}, applies) : Choice();
            all.push_back(choice.match == Match::fallback ? "" : choice.problem.text() + ' ' + choice.config.text());
          }
        }
      }
    }
    return all;
  }

  static constexpr unsigned seeds = 40;
  TempFile file;
};

TEST_F(Tables, WritingKeepsEveryAnswerAndField) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomTables random(seed);
    random.has_faults = random.has_weak_entries = true;
    const Json old = random.table();

    const std::string text = table_text(read(old.dump()));

    ASSERT_EQ(answers(text), answers(old.dump())) << seed;
    ASSERT_EQ(table_text(read(text)), text) << seed;
    std::multiset<std::string> before;
    std::multiset<std::string> after;
    for (const Json& entry : old.at("entries")) before.insert(dump(entry.at("seconds")) + dump(entry.at("machine")));
    for (const auto& [entry, row] : read(text).entries)
      after.insert(dump(entry.at("seconds")) + dump(entry.at("machine")));
    ASSERT_EQ(after, before) << seed;
  }
}

TEST_F(Tables, AMergeAnswersAsOneTableAfterTheOtherWould) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomTables random(seed);
    Json both = random.table();
    const Json later = random.table();

    const std::string text = merged({both.dump(), later.dump()});

    for (const Json& entry : later.at("entries")) both["entries"].push_back(entry);
    ASSERT_EQ(answers(text), answers(both.dump())) << seed;
  }
}

TEST_F(Tables, MergingAgainChangesNoByte) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomTables random(seed);
    random.has_faults = random.has_weak_entries = true;
    const std::string first = table_text(read(random.table().dump()));
    const std::string second = random.table().dump();

    const std::string text = merged({first, second});

    ASSERT_EQ(merged({first, first}), first) << seed;
    ASSERT_EQ(merged({text, text}), text) << seed;
    ASSERT_EQ(merged({text, second}), text) << seed;
  }
}

TEST_F(Tables, TheOrderOfAMergeDoesNotShowWhereItDecidesNothing) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Json whole = RandomTables(seed).table();
    std::array<Json, 2> parts{whole, whole};
    for (Json& part : parts) part["entries"].clear();
    for (const Json& entry : whole.at("entries")) {
      const bool is_second = entry.at("facts").contains("kernel")
                                 ? (entry.at("problem").at("n") == 10) != (entry.at("facts").at("kernel") == "k1")
                                 : entry.at("machine").at("cpu") == "b";
      parts.at(is_second ? 1 : 0)["entries"].push_back(entry);
    }

    ASSERT_EQ(merged({parts[0].dump(), parts[1].dump()}), merged({parts[1].dump(), parts[0].dump()})) << seed;
  }
}

TEST(Measured, AnIntervalIsRoundedOutwardsToFourDigits) {
  const auto text_of = [](const Ratio& speedup) {
    Json item;
    set_speedup(item, speedup);
    return dump_on_one_line(item);
  };
  EXPECT_EQ(text_of({1.23456, 0.99999, 9.9991}), R"({"speedup": 1.235, "speedup_interval": [0.9999, 10]})");
  EXPECT_EQ(text_of({328.59, 313.09, 344.81}), R"({"speedup": 328.6, "speedup_interval": [313, 344.9]})");
  EXPECT_EQ(text_of({1, 1, 1}), R"({"speedup": 1, "speedup_interval": [1, 1]})");
}

}  // namespace
}  // namespace teamtune::test
