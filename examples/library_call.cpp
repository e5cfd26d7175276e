// Tunes the arguments of a library call. Link teamtune::main, then: library_call sweep

#include <teamtune/call.hpp>

// Stands for code that you cannot change. It makes its own policy, and runs two kernels.
namespace library {

using Vector = Kokkos::View<double*>;

/// y = x / sum(x^2)
void normalize(const Vector& x, const Vector& y, int team_size, int per_team) {
  using Team = Kokkos::TeamPolicy<>::member_type;
  const int size = x.extent_int(0);
  double squares = 0;
  const auto add_squares = KOKKOS_LAMBDA(const Team& team, double& total) {
    const int first = team.league_rank() * per_team;
    const int end = size - first < per_team ? size : first + per_team;
    double part = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, first, end), [&](int i, double& sum) { sum += x(i) * x(i); }, part);
    if (team.team_rank() == 0) total += part;
  };
  Kokkos::parallel_reduce("squares", Kokkos::TeamPolicy<>(((size - 1) / per_team) + 1, team_size), add_squares,
                          squares);
  Kokkos::parallel_for("scale", size, KOKKOS_LAMBDA(int i) { y(i) = x(i) / squares; });
}

}  // namespace library

void normalize(teamtune::CallProblem& problem) {
  const auto size = static_cast<int>(problem.size("size"));
  const auto x = problem.random<library::Vector>("x", size);
  const library::Vector y("y", size);

  const auto host_x = teamtune::on_host(x);
  const auto expected = Kokkos::create_mirror(y);
  double squares = 0;
  for (int i = 0; i < size; ++i) squares += host_x(i) * host_x(i);
  for (int i = 0; i < size; ++i) expected(i) = host_x(i) / squares;
  problem.verify(y, expected);

  problem.tune([&](const teamtune::Config& config) {
    const int team_size = config.small_size("team_size");
    const int per_team = config.small_size("per_team");
    if (team_size > teamtune::ExecutionSpace().concurrency()) throw teamtune::Skip("there are not so many threads");
    return [=] { library::normalize(x, y, team_size, per_team); };
  });
}

TEAMTUNE_WORKLOAD(normalize)
    .sizes("size", {1 << 20})
    .option("team_size",
            teamtune::on_gpu ? std::vector<teamtune::Value>{32, 64, 128, 256} : std::vector<teamtune::Value>{1, 2, 4})
    .option("per_team", {32, 256, 2048, 16384});
