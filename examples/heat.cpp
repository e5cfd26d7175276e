// Heat spreading through a cube: an ordinary Kokkos program, in which three launches say teamtune:: for Kokkos::.
//
//   teamtune tune --out heat-run -- heat [EDGE [STEPS]]
//   TEAMTUNE_TABLE=heat-run heat [EDGE [STEPS]]

#include <cstdio>
#include <cstdlib>
#include <teamtune/parallel.hpp>

namespace {

using Field = Kokkos::View<double***, Kokkos::LayoutRight>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
using Teams = Kokkos::TeamPolicy<>;

void diffuse(const Field& from, const Field& to, int edge) {
  const auto step = KOKKOS_LAMBDA(int i, int j, int k) {
    const double around = from(i - 1, j, k) + from(i + 1, j, k) + from(i, j - 1, k) + from(i, j + 1, k) +
                          from(i, j, k - 1) + from(i, j, k + 1);
    to(i, j, k) = from(i, j, k) + (0.1 * (around - (6 * from(i, j, k))));
  };
  teamtune::parallel_for("diffuse", Cells({1, 1, 1}, {edge - 1, edge - 1, edge - 1}), step, teamtune::writes(to));
}

// In place: a plate through the middle of the cube.
void heat_plate(const Field& field, int edge) {
  const auto heat = KOKKOS_LAMBDA(int cell) { field(1 + (cell / (edge - 2)), edge / 2, 1 + (cell % (edge - 2))) += 1; };
  teamtune::parallel_for("heat", Kokkos::RangePolicy<>(0, (edge - 2) * (edge - 2)), heat, teamtune::writes(field));
}

// A team for each row of cells.
double total_heat(const Field& field, int edge) {
  const auto add_row = KOKKOS_LAMBDA(const Teams::member_type& team, double& sum) {
    double row = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, edge),
        [&](int k, double& part) { part += field(team.league_rank() / edge, team.league_rank() % edge, k); }, row);
    Kokkos::single(Kokkos::PerTeam(team), [&] { sum += row; });
  };
  double total = 0;
  teamtune::parallel_reduce("total", Teams(edge * edge, Kokkos::AUTO), add_row, total);
  return total;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int edge = argc > 1 ? std::atoi(argv[1]) : 128;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 200;
  if (edge < 3 || edge > 1024 || steps < 1) {
    std::fputs("usage: heat [EDGE [STEPS]], with EDGE from 3 to 1024\n", stderr);
    return 2;
  }
  Field now("now", edge, edge, edge);
  Field next("next", edge, edge, edge);
  double total = 0;
  const Kokkos::Timer timer;
  for (int step = 0; step < steps; ++step) {
    heat_plate(now, edge);
    diffuse(now, next, edge);
    std::swap(now, next);
    if (step % 10 == 9 || step + 1 == steps) total = total_heat(now, edge);
  }
  std::printf("total heat %.10g after %d steps, in %.3f s\n", total, steps, timer.seconds());
}
