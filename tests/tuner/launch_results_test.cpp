#include <teamtune/launch_results.hpp>
#include <teamtune/name_filter.hpp>

#include "support.hpp"

namespace teamtune::test {
namespace {

std::string document_with(const std::string& rows) { return R"({"context": {}, "benchmarks": [)" + rows + "]}"; }

std::vector<Observation> observed_in(const std::string& rows, Metric metric = Metric::real_time) {
  return decode_launch(document_with(rows), metric).observations;
}

auto took(const std::string& name, double seconds) {
  return testing::AllOf(testing::Field(&Observation::name, name),
                        testing::Field(&Observation::seconds, testing::DoubleEq(seconds)));
}

TEST(LaunchResults, NormalisesUnits) {
  EXPECT_THAT(
      observed_in(R"({"name": "a", "real_time": 2, "time_unit": "ns"}, {"name": "b", "real_time": 2, "time_unit": "us"},
                             {"name": "c", "real_time": 2, "time_unit": "ms"}, {"name": "d", "real_time": 2, "time_unit": "s"})"),
      testing::ElementsAre(took("a", 2e-9), took("b", 2e-6), took("c", 2e-3), took("d", 2)));
}

TEST(LaunchResults, TakesTheMedianOfRepetitionsAndIgnoresTheirAggregates) {
  const std::string rows =
      R"({"name": "a", "real_time": 1, "cpu_time": 7}, {"name": "a", "real_time": 900, "cpu_time": 7},
      {"name": "a", "real_time": 3, "cpu_time": 7}, {"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "real_time": 301},
      {"name": "a_cv", "run_name": "a", "aggregate_name": "cv", "real_time": 0.5}, {"name": "a_BigO", "big_o": "N"})";

  EXPECT_THAT(observed_in(rows), testing::ElementsAre(took("a", 3e-9)));
  EXPECT_THAT(observed_in(rows, Metric::cpu_time), testing::ElementsAre(took("a", 7e-9)));
}

TEST(LaunchResults, KnowsAggregatesInOldFilesByTheirNames) {
  EXPECT_THAT(observed_in(R"({"name": "a_mean", "real_time": 5}, {"name": "a_median", "real_time": 4},
                             {"name": "a_stddev", "real_time": 1}, {"name": "geometric_mean", "real_time": 9})"),
              testing::ElementsAre(took("a", 4e-9), took("geometric_mean", 9e-9)));
}

TEST(LaunchResults, GivesAFailedBenchmarkNoTime) {
  const auto observed = observed_in(R"({"name": "a", "real_time": 5},
      {"name": "a", "real_time": 1, "error_occurred": true, "error_message": "bad sum"}, {"name": "b", "real_time": NaN})");

  EXPECT_THAT(observed, testing::ElementsAre(took("a", 0), took("b", 0)));
  EXPECT_EQ(observed.at(0).cause, "bad sum");
}

TEST(LaunchResults, ReadsPastABannerAndNumbersThatJsonLacks) {
  const std::string text = "\xEF\xBB\xBFKokkos {OpenMP}\r\n" +
                           document_with(R"({"name": "NaN \"inf\"", "real_time": 5, "rate": -Infinity, "x": nan})") +
                           "\nbye";

  EXPECT_THAT(decode_launch(text, Metric::real_time).observations, testing::ElementsAre(took("NaN \"inf\"", 5e-9)));
}

TEST(LaunchResults, NamesTheCauseOfARefusal) {
  const std::string whole = document_with(R"({"name": "a", "real_time": 1})");
  const std::map<std::string, std::string> causes{
      {"", "empty"},
      {whole + whole, "more than one launch"},
      {document_with(""), "no benchmarks"},
      {document_with(R"({"name": "a"})"), "no times"},
      {document_with(R"({"name": "a", "real_time": "1"})"), "not a number"},
      {document_with(R"({"name": "a", "real_time": 1, "time_unit": "days"})"), "time_unit 'days'"},
      {document_with(std::string(100'000, '[')), "64 levels"},
      {R"({"format": "teamtune-table"})", "results.json"},
      {"\xFF\xFE{", "UTF-16"}};
  for (const auto& cause : causes)
    EXPECT_THAT([&] { decode_launch(cause.first, Metric::real_time); }, refuses(cause.second));
}

TEST(LaunchResults, RefusesAFileCutAnywhere) {
  const std::string whole = document_with(R"({"name": "a]}", "real_time": 1}, {"name": "b", "real_time": 2})");
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(decode_launch(whole.substr(0, size), Metric::real_time), InputError) << size;
}

TEST(NameFilter, AnExactPatternMatchesItsNamesAndNoOthers) {
  std::mt19937 random(1);
  const auto word = [&] {
    constexpr std::string_view letters = R"(ab.[]\()*+?{}|^$-/ 1)";
    std::string text(1 + (random() % 4), ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    return text;
  };
  for (int i = 0; i < 500; ++i) {
    const std::vector<std::string> names{word(), word()};
    const NameFilter matches = name_filter(exact_pattern(names));
    const std::string other = word();

    EXPECT_TRUE(matches(names[0]) && matches(names[1])) << exact_pattern(names);
    EXPECT_EQ(matches(other), other == names[0] || other == names[1]) << exact_pattern(names) << " and " << other;
  }
}

}  // namespace
}  // namespace teamtune::test
