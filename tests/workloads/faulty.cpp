// Workloads that misbehave on purpose.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <teamtune/teamtune.hpp>

#include "team/token_pool.hpp"

namespace teamtune::test {

struct Fill {
  Kokkos::View<double*> out;
  double value;
  int count;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    if (team.league_rank() < count) out(team.league_rank()) = value;
  }
};

void misbehave(const std::string& fault) {
  if (fault == "segfault") std::raise(SIGSEGV);
  if (fault == "abort") Kokkos::abort("the kernel's last words\n");
  if (fault == "exit") std::exit(0);
  if (fault == "throw") throw std::runtime_error("not for this config");
  while (fault == "hang") ::pause();
}

// Only fault=none is right, and it is slower than every wrong config.
void faulty(TeamProblem& problem) {
  const Kokkos::View<double*> out("out", 16);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    const std::string fault = config.text("fault");
    const int count = fault == "idle" ? 0 : fault == "short" ? 15 : 16;
    const auto pause = static_cast<useconds_t>(config.size("pause_us"));
    return team_for(16, Fill{out, fault == "off" ? 1.000001 : 1.0, count}).before([=] {
      if (fault == "none") ::usleep(pause);
      misbehave(fault);
    });
  });
}
TEAMTUNE_WORKLOAD(faulty)
    .sizes("rows", {1})
    .option("fault", {"none", "idle", "short", "off", "throw", "segfault", "abort", "exit", "hang"})
    .option("pause_us", {200});

void hopeless(TeamProblem& problem) {
  const Kokkos::View<double*> out("out", 16);
  const std::string fault = problem.text("fault");
  if (fault == "huge") problem.random<Kokkos::View<double**>>("huge", 1 << 30, 1 << 30);
  misbehave(fault);
  if (fault != "unverified") problem.verify(out, 1.0);
  problem.tune([&](const Config&) { return team_for(16, Fill{out, 2.0, 16}); });
}
TEAMTUNE_WORKLOAD(hopeless).choice("fault", {"wrong", "unverified", "huge", "throw", "segfault"});

// Hands every task the same token.
struct BrokenTokens {
  explicit BrokenTokens(int /*size*/) {}
  KOKKOS_FUNCTION static int acquire() { return 0; }
  KOKKOS_FUNCTION static void release(int /*token*/) {}
};

void shared_token(TeamProblem& problem) { kernels::tune_token_pool<BrokenTokens>(problem); }
TEAMTUNE_WORKLOAD(shared_token)
    .choices("holder", {"thread", "team"})
    .sizes("tasks", {64})
    .sizes("draws", {1 << 20})
    .tokens({1.0});

}  // namespace teamtune::test
