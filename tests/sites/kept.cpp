// Sites whose results, traits and scratch must come through tuning and a table as they are.

#include <teamtune/apply.hpp>

#include "modes.hpp"

namespace sites {

void in_place(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 1000);
  const Kokkos::View<float**> grid("grid", 20, 30);
  teamtune::parallel_for("range", 1000, KOKKOS_LAMBDA(int i) { x(i) = (2 * x(i)) + 1; }, teamtune::writes(x));
  const auto by_teams = KOKKOS_LAMBDA(const Member& team) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, 100), [&](int i) { x((100 * team.league_rank()) + i) *= 1.1; });
  };
  teamtune::parallel_for("team", Teams(10, Kokkos::AUTO), by_teams, teamtune::writes(x), teamtune::any_team_shape());
  teamtune::parallel_for(
      "mdrange", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({1, 2}, {20, 30}),
      KOKKOS_LAMBDA(int i, int j) { grid(i, j) += static_cast<float>(x((30 * i) + j)); }, teamtune::writes(grid));
  print_sum(x);
  print_sum(grid);
}

struct Histogram {
  using value_type = int[];
  int value_count = 3;

  KOKKOS_FUNCTION void operator()(int i, value_type counts) const { ++counts[i % 7 % 3]; }
};

void reductions(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 100);
  using MaxLoc = Kokkos::MaxLoc<double, int>;
  MaxLoc::value_type largest;
  const auto find_largest = KOKKOS_LAMBDA(const Member& team, MaxLoc::value_type& best) {
    if (x(team.league_rank()) <= best.val) return;
    best.val = x(team.league_rank());
    best.loc = team.league_rank();
  };
  teamtune::parallel_reduce("largest", Teams(100, Kokkos::AUTO), find_largest, MaxLoc(largest));

  int count = 0;
  double least = 0;
  const auto count_and_double = KOKKOS_LAMBDA(int i, int& items, double& smallest) {
    x(i) *= 2;
    items += 1;
    smallest = teamtune::smaller(smallest, x(i));
  };
  teamtune::parallel_reduce("both", Range(3, 100), count_and_double, count, Kokkos::Min<double>(least),
                            teamtune::writes(x));

  const Kokkos::View<int> pairs("pairs");
  teamtune::parallel_reduce(
      "to_a_view", Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {9, 11}),
      KOKKOS_LAMBDA(int i, int j, int& sum) { sum += i * j; }, pairs);

  int counts[3] = {};
  teamtune::parallel_reduce("array", 100, Histogram(), counts);
  std::printf("largest=%g at %d count=%d least=%g pairs=%d counts=%d,%d,%d\n", largest.val, largest.loc, count, least,
              teamtune::on_host(pairs)(), counts[0], counts[1], counts[2]);
  print_sum(x);
}

struct Tagged {
  struct Add {};
  struct Scale {};

  Numbers x;
  Kokkos::View<int> team_size;

  KOKKOS_FUNCTION void operator()(Add /*tag*/, std::int64_t i) const { x(i) += 1; }
  KOKKOS_FUNCTION void operator()(Scale /*tag*/, const Member& team) const {
    const teamtune::ScratchView<double*> near(team.team_scratch(0), 8);
    const teamtune::ScratchView<double*> far(team.thread_scratch(1), 4);
    near(team.team_rank() % 8) = 3;
    far(3) = 0.5;
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      x(team.league_rank()) *= near(0) * far(3);
      team_size() = team.team_size();
    });
    teamtune::leave_scratch(1);
  }
};

// Two kernels under one label, told apart by their tags.
void policies(const Arguments& /*arguments*/) {
  const Tagged kernel{ramp("x", 64), Kokkos::View<int>("team_size")};
  const teamtune::ExecutionSpace space;
  using Adds = Kokkos::RangePolicy<Tagged::Add, Kokkos::IndexType<std::int64_t>, Kokkos::Schedule<Kokkos::Dynamic>>;
  teamtune::parallel_for("tagged", Adds(space, 8, 64), kernel, teamtune::writes(kernel.x));
  Kokkos::TeamPolicy<Tagged::Scale, Kokkos::LaunchBounds<256>> teams(space, 64, 1);
  teams.set_scratch_size(0, Kokkos::PerTeam(teamtune::ScratchView<double*>::shmem_size(8)));
  teams.set_scratch_size(1, Kokkos::PerThread(teamtune::ScratchView<double*>::shmem_size(4)));
  teamtune::parallel_for("tagged", teams, kernel, teamtune::writes(kernel.x), teamtune::workspace(kernel.team_size),
                         teamtune::any_team_shape());
  print_sum(kernel.x);
  std::printf("team=%d\n", teamtune::on_host(kernel.team_size)());
}

struct ThreadPerItem {
  Numbers x;
  Kokkos::View<int*> seen;
  int level;
  int steps;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int i = (team.league_rank() * team.team_size()) + team.team_rank();
    if (i >= x.extent_int(0)) return;
    const teamtune::ScratchView<volatile double*> own(team.thread_scratch(level), 1);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      own(0) = x(i);
      x(i) = own(0) + 1;
      if (i > 0) return;
      seen(0) = team.team_size();
      seen(1) = level;
      seen(2) = steps;
    });
    teamtune::leave_scratch(level);
  }
};

void words(const Arguments& /*arguments*/) {
  const Numbers x = ramp("x", 101);
  const Kokkos::View<int*> seen("seen", 3);
  const auto make = [&](const teamtune::SiteConfig& config) {
    spend(config.size("idle_steps") > 0 ? 4e-3 : 1e-3);
    return ThreadPerItem{x, seen, config.scratch_level(), static_cast<int>(config.size("idle_steps"))};
  };
  teamtune::parallel_for("words", Teams(101, 1).set_scratch_size(1, Kokkos::PerThread(64)), teamtune::configured(make),
                         teamtune::writes(x), teamtune::workspace(seen), teamtune::one_per_thread(101),
                         teamtune::any_scratch_level(), teamtune::option("idle_steps", 20000, 0));
  print_sum(x);
  const auto host = teamtune::on_host(seen);
  std::printf("team=%d level=%d idle_steps=%d\n", host(0), host(1), host(2));
}

void own_policy(const Arguments& /*arguments*/) {
  const auto own = Teams(7, 2).set_scratch_size(1, Kokkos::PerTeam(64));
  const auto policy = teamtune::team_policy("own", {{"rows", 7}}, own, KOKKOS_LAMBDA(const Member& /*team*/){});
  std::printf("league=%d team=%d level=%d\n", policy.league_size(), policy.team_size(),
              teamtune::scratch_level(policy));
}

}  // namespace sites
