#include "journal/plain_line.hpp"

#include "support.hpp"
#include "support/json.hpp"

namespace teamtune::test {
namespace {

const ProblemId& problem_of_lines() {
  static const ProblemId id{.machine = "m", .workload = "w", .problem = {{"rows", 8}, {"layout", "left"}}};
  return id;
}

Json random_line(std::mt19937& random) {
  Json line{{"kind", "measurement"},
            {"machine", "m"},
            {"workload", "w"},
            {"problem", encode(problem_of_lines().problem)},
            {"config", {{"size", random() % 1000}, {"form", "a,b}"}, {"factor", 1 + (random() % 100 / 64.0)}}},
            {"status", "ok"}};
  std::vector<double> seconds(random() % 4);
  for (double& time : seconds) time = std::exp(-static_cast<double>(random() % 2000) / 100);
  if (seconds.empty()) line.update({{"status", "skipped"}, {"reason", "too large"}});
  line.update({{"seconds", seconds}, {"batch", 1 + (random() % 99)}, {"facts", Json::object()}});
  if (random() % 2 == 0) line["facts"]["league"] = 10;
  return line;
}

TEST(PlainLines, AreReadAsTheJsonLibraryReadsThemOrNotAtAll) {
  std::mt19937 random(3);
  const std::string letters = "0019.-+eE,:\"\\{}[] na\x01\xC3";
  int changed_and_read = 0;
  for (int round = 0; round < 6000; ++round) {
    std::string text = dump(random_line(random));
    ASSERT_TRUE(plain_measurement(text, problem_of_lines())) << text;
    text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
    const auto read = plain_measurement(text, problem_of_lines());
    if (!read) continue;
    ++changed_and_read;
    ASSERT_TRUE(Json::accept(text)) << text;
    const Json json = Json::parse(text);
    ASSERT_EQ(decode_settings(json.at("problem")), problem_of_lines().problem) << text;
    ASSERT_TRUE(
        read->config == decode_settings(json.at("config")) && read->facts == decode_settings(json.at("facts")) &&
        read->seconds == json.at("seconds").get<std::vector<double>>() && read->batch == json.at("batch").get<int>() &&
        read->reason == json.value("reason", "") && json.at("status") == to_string(read->status))
        << text;
  }
  EXPECT_GT(changed_and_read, 1000);
}

TEST(PlainLines, ABeginLineMustBeWhole) {
  const std::string line = R"({"kind":"begin","config":{"n":2,"form":"a"}})";
  EXPECT_EQ(plain_begin(line), (Settings{{"n", 2}, {"form", "a"}}));
  for (std::size_t cut = 0; cut < line.size(); ++cut) EXPECT_FALSE(plain_begin(line.substr(0, cut)));
  EXPECT_FALSE(plain_begin(line + '}'));
}

}  // namespace
}  // namespace teamtune::test
