#include "search/precedents.hpp"

#include "search/search.hpp"
#include "support.hpp"

namespace teamtune::test {
namespace {

constexpr int configs = 40;

// A kernel whose time grows with the distance of n from `winner`.
ProblemRecord tuned(const std::string& workload, int size, int winner, const std::string& kind = "range") {
  ProblemRecord record({.machine = "m", .workload = workload, .problem = {{"size", size}}});
  record.default_config = {{"n", 0}};
  record.roles = Roles{.kind = kind};
  for (int n = 0; n < configs; ++n) record.add({.config = {{"n", n}}, .seconds = {1 + (0.1 * std::abs(n - winner))}});
  for (const int n : {0, winner, winner + 1}) record.confirmation.push_back(record.measurements().at(n));
  return record;
}

ProblemRecord untuned(const std::string& workload, int size) {
  ProblemRecord record({.machine = "m", .workload = workload, .problem = {{"size", size}}});
  record.default_config = {{"n", 0}};
  record.roles = Roles{.kind = "range"};
  return record;
}

Space whole_space() { return FakeExperiment(std::vector<double>(configs)).candidates; }

// The configs that a search tries after the default, on a kernel that `winner` wins.
std::vector<std::size_t> picks(const ProblemRecord& own, const std::deque<ProblemRecord>& earlier, int winner,
                               const Space& space = whole_space()) {
  const auto search =
      until_stalled(guided_search(space, {own.default_config}, 1, {}, precedents_for(own, earlier)), space);
  std::vector<std::size_t> order;
  while (const auto index = search->next()) {
    if (*index > 0) order.push_back(*index);
    search->tell(*index, 1 + (0.1 * std::abs(static_cast<int>(*index) - winner)));
  }
  return order;
}

TEST(Precedents, TheNearestSizeOfTheSameWorkloadLeads) {
  const std::deque earlier{tuned("a", 64, 5), tuned("a", 4096, 20), tuned("b", 2048, 30)};

  EXPECT_EQ(picks(untuned("a", 2048), earlier, 20).front(), 20);
}

TEST(Precedents, AmongOtherKernelsTheMostFrequentWinnerLeads) {
  const std::deque earlier{tuned("a", 64, 12), tuned("b", 64, 30), tuned("c", 64, 12), tuned("d", 64, 25)};

  EXPECT_EQ(picks(untuned("e", 64), earlier, 12).front(), 12);
}

TEST(Precedents, AreOfTheSameMachineAndKindAndConfirmed) {
  std::deque earlier{tuned("a", 64, 5), tuned("b", 64, 5, "team"), tuned("c", 64, 5), tuned("d", 64, 5)};
  earlier[0].id.machine = "other";
  earlier[2].confirmation.clear();

  EXPECT_THAT(precedents_for(untuned("e", 64), earlier),
              testing::ElementsAre(testing::Field(&Precedent::record, &earlier[3])));
}

TEST(Precedents, ComeOnlyFromTheEndOfALongJournal) {
  std::deque earlier{tuned("a", 64, 5)};
  earlier.resize(1000, untuned("b", 64));

  EXPECT_THAT(precedents_for(untuned("a", 128), earlier), testing::IsEmpty());
}

TEST(Precedents, OfferNothingThatIsIllegalHereOrWasWithheldThere) {
  std::deque earlier{tuned("a", 64, 20)};
  Space space = whole_space();
  space[20].skip_reason = "illegal";
  EXPECT_THAT(picks(untuned("a", 128), earlier, 20, space), testing::Not(testing::Contains(20)));

  earlier[0].confirmation[1].facts.set(needs_fact, "a promise");
  EXPECT_EQ(picks(untuned("a", 128), earlier, 20).front(), 21);
}

TEST(Precedents, ThatMisleadDoNotHideTheWinner) {
  for (int winner = 1; winner < configs; ++winner) {
    const int theirs = (winner + (configs / 2)) % (configs - 1);
    const std::deque earlier{tuned("a", 64, theirs), tuned("a", 256, theirs)};

    EXPECT_THAT(picks(untuned("a", 128), earlier, winner), testing::Contains(winner));
  }
}

}  // namespace
}  // namespace teamtune::test
