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

using TeamToken = Kokkos::Experimental::AcquireTeamUniqueToken<Kokkos::TeamPolicy<>>;

// Hands a team's number to its threads through its token's slot, and through scratch where it has some.
struct ThroughToken {
  TeamToken::token_type tokens;
  Numbers slots;
  Numbers out;
  int level;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    int* const staged = level < 0 ? &out(team.league_rank()) : ScratchView<int*>(team.team_scratch(level), 1).data();
    // After our own scratch, since it takes its word from a copy of `team`.
    const TeamToken token(tokens, team);
    Kokkos::single(Kokkos::PerTeam(team), [&] { *staged = slots(token.value()) = team.league_rank(); });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { out(team.league_rank()) = 1 + *staged - slots(token.value()); });
    leave_scratch(level);
    // The next holder of the token writes the slot.
    Kokkos::memory_fence();
  }
};

void team_token(TeamProblem& problem) {
  const Numbers out("out", 300);
  const Numbers slots("slots", 2 * static_cast<std::size_t>(ExecutionSpace().concurrency()));
  problem.verify(out, 1);
  problem.tune([&](const Config& config) {
    const TeamToken::token_type tokens(config.token_pool_size(Holder::team, sizeof(int)));
    return team_for(300, ThroughToken{tokens, slots, out, config.scratch_level()})
        .fixed_scratch(TeamToken::shmem_size())
        .scratch_per_team(ScratchView<int*>::shmem_size(1));
  });
}
TEAMTUNE_WORKLOAD(team_token)
    .derive([](Settings& problem) { problem.set("teams", 300); })
    .scratch()
    .tokens({1, 1.5, 2});

}  // namespace teamtune::test
