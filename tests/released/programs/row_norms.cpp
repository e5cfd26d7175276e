// Tunes a kernel of your own. Link teamtune::main, then: row_norms sweep

#include <teamtune/teamtune.hpp>

void row_norms(teamtune::TeamProblem& problem) {
  const auto rows = problem.size("rows");
  const auto cols = problem.size("cols");
  const auto a = problem.random<Kokkos::View<double**, Kokkos::LayoutRight>>("a", rows, cols);
  const Kokkos::View<double*> norms("norms", rows);

  const auto host_a = teamtune::on_host(a);
  const Kokkos::View<double*, Kokkos::HostSpace> expected("expected", rows);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) expected(i) += host_a(i, j) * host_a(i, j);
  }
  problem.verify(norms, expected);
  problem.moves_bytes(sizeof(double) * rows * cols);

  const auto kernel = KOKKOS_LAMBDA(const teamtune::Member& team) {
    const int i = team.league_rank();
    double norm = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, cols), [&](int j, double& sum) { sum += a(i, j) * a(i, j); }, norm);
    Kokkos::single(Kokkos::PerTeam(team), [&] { norms(i) = norm; });
  };
  problem.tune([&](const teamtune::Config&) { return teamtune::team_for(rows, kernel); });
}

TEAMTUNE_WORKLOAD(row_norms).sizes("rows", {64, 16384}).sizes("cols", {64, 4096});
