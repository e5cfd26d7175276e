// Workloads that misbehave on purpose.

#include <map>
#include <teamtune/teamtune.hpp>

#include "misbehave.hpp"
#include "team/token_pool.hpp"

namespace teamtune::test {

struct Fill {
  Kokkos::View<double*> out;
  double value;
  int count;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    // A real memory fault on whichever device runs this.
    if (count < 0)
      *reinterpret_cast<volatile double*>(std::uintptr_t{8} * -count) = value;  // NOLINT(performance-no-int-to-ptr)
    if (team.league_rank() < count) out(team.league_rank()) = value;
  }
};

// Only fault=none is right, and it is slower than every wrong config.
void faulty(TeamProblem& problem) {
  const Kokkos::View<double*> out("out", 16);
  problem.verify(out, 1.0);
  problem.tune([&](const Config& config) {
    const std::string fault = config.text("fault");
    const int count =
        std::map<std::string, int>{{"idle", 0}, {"short", 15}, {"stray", -1}}.emplace(fault, 16).first->second;
    const double seconds = 1e-6 * config.number("pause_us");
    return team_for(16, Fill{out, fault == "off" ? 1.000001 : 1.0, count}).before([=] {
      spend(fault == "none" ? seconds : seconds / 2);
      misbehave(fault);
    });
  });
}
TEAMTUNE_WORKLOAD(faulty)
    .sizes("rows", {1})
    .option("fault", {"none", "idle", "short", "off", "throw", "segfault", "stray", "abort", "exit", "hang"})
    .option("pause_us", {200});

void hopeless(TeamProblem& problem) {
  const Kokkos::View<double*> out("out", 16);
  const std::string fault = problem.text("fault");
  if (fault == "huge") problem.random<Kokkos::View<double**>>("huge", 1 << 30, 1 << 30);
  misbehave(fault);
  // One huge value must not excuse errors in the others.
  const Kokkos::View<double*> expected("expected", 16);
  Kokkos::deep_copy(expected, 1.0);
  Kokkos::deep_copy(Kokkos::subview(expected, 15), 1e30);
  if (fault != "unverified") problem.verify(out, fault == "aliased" ? out : expected);
  problem.tune([&](const Config&) { return team_for(16, Fill{out, 2.0, 16}); });
}
TEAMTUNE_WORKLOAD(hopeless).choice("fault", {"wrong", "unverified", "aliased", "huge", "throw", "segfault"});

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
