#include "compare/launch_results.hpp"

#include "compare/name_filter.hpp"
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

TEST(LaunchResults, NoCounterNameChangesHowARowIsRead) {
  const std::vector<std::string> rows{
      R"({"name": "old", "iterations": 9, "real_time": 2, "cpu_time": 2, "time_unit": "us")",
      R"({"name": "old", "iterations": 9, "real_time": 4, "cpu_time": 2, "time_unit": "us")",
      R"({"name": "new", "family_index": 1, "per_family_instance_index": 0, "run_name": "new", "run_type": "iteration",
          "real_time": 5, "time_unit": "ms")",
      R"({"name": "only_mean", "run_name": "only", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 7,
          "time_unit": "s")",
      R"({"name": "fails", "error_occurred": true, "error_message": "why", "real_time": 1, "time_unit": "s")",
      R"({"name": "skips", "skipped": true, "skip_message": "later", "real_time": 1, "time_unit": "s")"};
  const auto names = std::to_array<std::string>({"name",
                                                 "run_name",
                                                 "run_type",
                                                 "family_index",
                                                 "per_family_instance_index",
                                                 "aggregate_name",
                                                 "real_time",
                                                 "cpu_time",
                                                 "time_unit",
                                                 "rms",
                                                 "big_o",
                                                 "skipped",
                                                 "skip_message",
                                                 "error_occurred",
                                                 "error_message",
                                                 "rough",
                                                 "problem_name",
                                                 "benchmarks",
                                                 "context",
                                                 "label",
                                                 ""});
  const auto values = std::to_array<std::string>({"0.0", "1.0e+00", "1.2e+01", "-2.5", "NaN", "Infinity"});
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    std::string text = R"({"name": "new_RMS", "run_name": "new", "aggregate_name": "RMS", "rms": 0.1})";
    for (const std::string& row : rows) {
      text += ", " + row;
      for (auto counters = random() % 5; counters > 0; --counters)
        text += ", \"" + names[random() % names.size()] + "\": " + values[random() % values.size()];
      text += '}';
    }

    const auto observed = observed_in(text);

    ASSERT_THAT(observed, testing::ElementsAre(took("old", 3e-6), took("new", 5e-3), took("only", 7), took("fails", 0),
                                               took("skips", 0)))
        << text;
    ASSERT_EQ(observed[3].cause + observed[4].cause, "whylater") << text;
    for (const Observation& one : observed)
      ASSERT_TRUE(one.skipped == (one.name == "skips") && one.selector == one.name && !one.rough) << text;
  }
}

TEST(LaunchResults, AUsersContextDoesNotReplaceTheMachines) {
  const auto launch = decode_launch(R"({"context": {"host_name": "a", "caches": [{"size": 8}], "caches": "warm",
      "host_name": "b", "teamtune_machines": "none"}, "benchmarks": [{"name": "a", "real_time": 1}]})",
                                    Metric::real_time);

  EXPECT_EQ(launch.machine, (Settings{{"host_name", "a"}, {"cache sizes", "8"}}));
}

TEST(LaunchResults, KeepsBenchmarksOfOneNameApart) {
  EXPECT_THAT(
      observed_in(R"({"name": "a", "family_index": 0, "real_time": 1}, {"name": "a", "family_index": 1, "real_time": 2},
                             {"name": "a #2", "family_index": 2, "real_time": 3}, {"name": "a", "family_index": 3, "real_time": 4})"),
      testing::ElementsAre(took("a", 1e-9), took("a #3", 2e-9), took("a #4", 4e-9), took("a #2", 3e-9)));
}

TEST(LaunchResults, ReadsTheRowsOfAFileThatAnotherRankEmptiedAndSaysSo) {
  for (const char* rest : {"  {", ",\n  {"}) {
    const auto launch =
        decode_launch(std::string(99, '\0') + rest + R"("name": "a", "real_time": 1}]})", Metric::real_time);

    EXPECT_THAT(launch.observations, testing::ElementsAre(took("a", 1e-9)));
    EXPECT_THAT(launch.warning, testing::HasSubstr("another MPI rank"));
  }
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
      {document_with(R"({"name": "a", "real_time": 1, "time_unit": 5})"),
       "benchmark 1: time_unit: type must be string"},
      {document_with(R"({"name": "a", "real_time": 1, "skipped": "no"})"), "skipped: type must be boolean"},
      {document_with(R"({"name": "a", "real_time": 1}, "b")"), "benchmark 2: it must be an object"},
      {document_with(R"({"real_time": 1})"), "no name"},
      {R"({"benchmarks": {"a": {"name": "a", "real_time": 1}}})", "benchmarks must be a list"},
      {document_with("{\n\"real_time\": 1,5e+00,\n\"name\": \"a\"}"),
       "line 2 (\"real_time\": 1,5e+00,) is not valid JSON: a number has a comma"},
      {document_with("{\n\"label\": \"\x1b[32mok\"\n}"),
       R"(line 2 ("label": "\x1b[32mok") is not valid JSON: its text has a control)"},
      {document_with("{\n\"label\": \"5 \xb5s\"\n}"), "its text is not UTF-8"},
      {document_with("\nstep 1,2 done\n"), "line 2 (step 1,2 done) is not valid JSON: syntax error"},
      {std::string(9, '\0') + "me\": 1}]}", "another MPI rank"},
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
