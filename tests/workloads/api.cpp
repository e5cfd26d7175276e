// Correct workloads that between them use every part of the team API.

#include <teamtune/teamtune.hpp>

namespace teamtune::test {

using Numbers = Kokkos::View<int*>;

struct Largest {
  struct Tag {};
  Numbers values;

  KOKKOS_FUNCTION void operator()(Tag /*tag*/, const Member& team, int& largest) const {
    if (values(team.league_rank()) > largest) largest = values(team.league_rank());
  }
};

void tagged_max(TeamProblem& problem) {
  const auto values = problem.random<Numbers>("values", 50);
  const auto host = on_host(values);
  const Kokkos::View<int, ExecutionSpace> largest("largest");
  problem.verify(largest, *std::max_element(host.data(), host.data() + host.size()));
  problem.tune([&](const Config&) {
    return team_reduce<Largest::Tag>(50, Largest{values}, Kokkos::Max<int, ExecutionSpace>(largest));
  });
}
TEAMTUNE_WORKLOAD(tagged_max);

void lambda_sum(TeamProblem& problem) {
  const Kokkos::View<double, Kokkos::HostSpace> total("total");
  const auto kernel = KOKKOS_LAMBDA(const Member& team, double& sum) {
    Kokkos::single(Kokkos::PerTeam(team), [&] { sum += team.league_rank(); });
  };
  problem.verify(total, 4950);
  problem.tune([&](const Config&) { return team_reduce(100, kernel, total); });
}
TEAMTUNE_WORKLOAD(lambda_sum);

// Doubles its input in place, through each thread's scratch.
struct DoubleInPlace {
  Numbers values;
  int level;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int i = (team.league_rank() * team.team_size()) + team.team_rank();
    const ScratchView<int*> kept(team.thread_scratch(level), 1);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      if (i >= values.extent_int(0)) return;
      kept(0) = values(i);
      values(i) += kept(0);
    });
  }
};

void in_place(TeamProblem& problem) {
  const Numbers values("values", 101);
  problem.reset([&] { Kokkos::deep_copy(values, 21); });
  problem.verify(values, 42);
  problem.tune([&](const Config& config) {
    return team_for(one_per_thread(101), DoubleInPlace{values, config.scratch_level()})
        .scratch_per_thread(ScratchView<int*>::shmem_size(config.size("words")));
  });
}
TEAMTUNE_WORKLOAD(in_place).scratch({"level0", "level1"}).option("words", {1, 6000});

}  // namespace teamtune::test
