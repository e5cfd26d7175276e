// A workload whose winner depends on its size.

#include <map>
#include <teamtune/call.hpp>

#include "misbehave.hpp"

namespace teamtune::test {

// The way "small" wins below 100 rows, and "large" from there on. The loser has its fault only when a process sets a
// problem up again, as it does to time a neighbour's winner.
void two_sizes(CallProblem& problem) {
  static std::map<std::int64_t, int> set_ups;
  const std::int64_t rows = problem.size("rows");
  const std::string fault = ++set_ups[rows] > 1 ? problem.text("fault") : "none";
  const Kokkos::View<double*> out("out", 1);
  problem.verify(out, 1.0);
  problem.tune([=](const Config& config) {
    const bool wins = (config.text("way") == "small") == (rows < 100);
    return [=] {
      spend(wins ? 1e-3 : 3e-3);
      if (!wins) misbehave(fault);
      Kokkos::deep_copy(out, !wins && fault == "off" ? 2.0 : 1.0);
    };
  });
}
TEAMTUNE_WORKLOAD(two_sizes)
    .sizes("rows", {1})
    .choice("fault", {"none", "off", "segfault"})
    .option("way", {"small", "large"});

void two_sizes_on_ranks(CallProblem& problem) { two_sizes(problem); }
TEAMTUNE_WORKLOAD(two_sizes_on_ranks)
    .uses_mpi()
    .sizes("rows", {1})
    .choice("fault", {"none"})
    .option("way", {"small", "large"});

}  // namespace teamtune::test
