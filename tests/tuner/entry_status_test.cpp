#include "table/entry_status.hpp"

#include "support.hpp"

namespace teamtune::test {
namespace {

// The default, n=0, takes 10; the table's winner, n=1, takes 5.
EntryStatus entry_status_against(double rival_seconds) {
  ProblemRecord record({});
  record.default_config = {{"n", 0}};
  for (int n = 0; const double seconds : {10.0, 5.0, rival_seconds}) {
    Measurement measurement{.config = {{"n", n++}}};
    for (int round = 0; round < 15; ++round) measurement.seconds.push_back(seconds * (1 + (round * n % 5 / 1000.0)));
    record.add(measurement);
    record.confirmation.push_back(measurement);
  }
  return entry_status_of({{"n", 1}}, record, 0.05);
}

TEST(EntryStatus, IsStaleOnlyWhenARivalWinsByMoreThanTheThreshold) {
  EXPECT_EQ(entry_status_against(6).kind, EntryStatus::Kind::holds);
  EXPECT_EQ(entry_status_against(4.9).kind, EntryStatus::Kind::holds);
  EXPECT_EQ(entry_status_against(4).kind, EntryStatus::Kind::stale);
  EXPECT_THAT(entry_status_against(4).detail, testing::HasSubstr("n=2 is 1.25x as fast"));
}

}  // namespace
}  // namespace teamtune::test
