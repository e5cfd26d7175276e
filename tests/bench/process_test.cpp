#include "platform/process/process.hpp"

#include <gmock/gmock.h>

#include "platform/host.hpp"

namespace teamtune {
namespace {

Exit run_with_daemon(Daemons& daemons) {
  // The script ends only once the daemon has its name.
  const char* script = "sleep 600 & until grep -q '^sleep' /proc/$!/cmdline; do :; done";
  return run_process({"sh", "-c", script}, usable_cpus(), {.quiet = true, .max_seconds = 300, .daemons = &daemons});
}

TEST(Daemons, OneThatStaysIdleIsEndedAndNotWaitedForAgain) {
  Daemons daemons{.names = {}, .idle_seconds = 0.2, .may_learn = true};

  const Exit first = run_with_daemon(daemons);
  daemons.idle_seconds = 600;
  const Exit second = run_with_daemon(daemons);

  EXPECT_THAT(daemons.names, testing::ElementsAre("sleep 600"));
  EXPECT_FALSE(first.cut_short || second.cut_short);
  EXPECT_EQ(second.status, 0);
}

TEST(Daemons, TheWaitForOneThatOnlyALaterRunLeavesCounts) {
  Daemons daemons{.names = {}, .idle_seconds = 0.2, .may_learn = false};

  const Exit exit = run_with_daemon(daemons);

  EXPECT_GE(exit.seconds, 0.2);
  EXPECT_THAT(daemons.names, testing::IsEmpty());
}

}  // namespace
}  // namespace teamtune
