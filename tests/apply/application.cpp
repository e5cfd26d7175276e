// A C++17 application that prints what teamtune::apply gives it: application policy ROWS | online LAUNCHES |
// scratch LEVEL | tuners COUNT | fixed ROWS

#include <cstdio>
#include <teamtune/apply.hpp>
#include <teamtune/online.hpp>

struct Count {
  Kokkos::View<int*> counts;

  KOKKOS_FUNCTION void operator()(const teamtune::Member& team) const {
    const int i = (team.league_rank() * team.team_size()) + team.team_rank();
    if (i < counts.extent_int(0)) Kokkos::single(Kokkos::PerThread(team), [&] { ++counts(i); });
  }
};

struct CountTeams {
  KOKKOS_FUNCTION void operator()(const teamtune::Member& team, int& sum) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { ++sum; });
  }
};

struct CountInScratch {
  Count count;
  int level;

  KOKKOS_FUNCTION void operator()(const teamtune::Member& team) const {
    const teamtune::ScratchView<volatile int*> word(team.thread_scratch(level), 1);
    word(0) = 1;
    count(team);
  }
};

// It has no scratch axis. A level of -1 asks the config.
void tune_with_scratch(const Count& count, int level) {
  teamtune::OnlineTuner tuner("count", {{"rows", 101}});
  for (int launch = 0; launch < 100; ++launch) {
    tuner.run([&](const teamtune::Config& config) {
      const CountInScratch kernel{count, level < 0 ? config.scratch_level() : level};
      return teamtune::team_for(teamtune::one_per_thread(101), kernel).scratch_per_thread(64);
    });
  }
}

// All start before any has settled.
void tune_with_many(const Count& count, int tuner_count) {
  std::vector<teamtune::OnlineTuner> tuners;
  tuners.reserve(tuner_count);
  for (int i = 0; i < tuner_count; ++i) tuners.emplace_back("count", teamtune::Settings{{"rows", 101}});
  for (int launch = 0; launch < 100; ++launch) {
    for (teamtune::OnlineTuner& tuner : tuners)
      tuner.run([&](const teamtune::Config&) { return teamtune::team_for(teamtune::one_per_thread(101), count); });
  }
}

void run(const std::string& mode, int number) {
  const Count count{Kokkos::View<int*>("counts", 101)};
  if (mode == "policy") {
    const auto policy = teamtune::team_policy("count", {{"rows", number}}, teamtune::one_per_thread(101), count, {64});
    Kokkos::parallel_for(policy, count);
    const teamtune::Choice& choice = teamtune::table().lookup("count", {{"rows", number}});
    int teams = 0;
    Kokkos::parallel_reduce(teamtune::reduce_policy(choice, 7, CountTeams{}), CountTeams{}, teams);
    std::printf("%s team=%d level=%d tokens=%d teams=%d ", std::string(to_string(choice.match)).c_str(),
                policy.team_size(), teamtune::scratch_level(policy),
                teamtune::token_pool_size(choice, teamtune::Holder::team), teams);
  } else if (mode == "fixed") {
    const teamtune::Scratch scratch{64, 0, -1, 16};
    const auto policy =
        teamtune::team_policy("count", {{"rows", number}}, teamtune::one_per_thread(101), count, scratch);
    Kokkos::parallel_for(policy, count);
    std::printf("level=%d bytes=%d,%d ", teamtune::scratch_level(policy, scratch),
                static_cast<int>(policy.scratch_size(0, 1)), static_cast<int>(policy.scratch_size(1, 1)));
  } else if (mode == "scratch") {
    tune_with_scratch(count, number);
  } else if (mode == "tuners") {
    tune_with_many(count, number);
  } else {
    teamtune::OnlineOptions options;
    options.axes = {{"scratch", {"none", "level0"}}, {"team_size", {4096, 1, 2}}};
    teamtune::OnlineTuner tuner("count", {{"rows", 101}}, options);
    int tuning = 0;
    for (int launch = 0; launch < number; ++launch) {
      tuner.run([&](const teamtune::Config&) {
        return teamtune::team_for(teamtune::one_per_thread(101), count).scratch_per_team(64);
      });
      tuning += tuner.settled() ? 0 : 1;
    }
    std::printf("tuning=%d ", tuning);
  }
  const auto counts = teamtune::on_host(count.counts);
  const auto [least, most] = std::minmax_element(counts.data(), counts.data() + counts.size());
  std::printf("runs=%d:%d\n", *least, *most);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    run(argv[1], std::atoi(argv[2]));
  } catch (const teamtune::InputError& error) {
    std::printf("threw: %s\n", error.what());
  }
}
