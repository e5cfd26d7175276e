// One Jacobi step. The interior needs no ghosts, so it runs while the faces travel; the shell follows them.

#include "mpi/halo.hpp"

namespace teamtune::kernels {

struct Jacobi {
  struct Shell {};

  Block before, after;
  int edge;
  int rows_per_team;

  KOKKOS_FORCEINLINE_FUNCTION void relax(int i, int j, int k) const {
    after(0, i, j, k) = (before(0, i - 1, j, k) + before(0, i + 1, j, k) + before(0, i, j - 1, k) +
                         before(0, i, j + 1, k) + before(0, i, j, k - 1) + before(0, i, j, k + 1)) *
                        (1.0 / 6);
  }

  KOKKOS_FUNCTION int inner() const { return edge > 2 ? edge - 2 : 0; }

  /// The interior: a team takes some rows, a thread one of them, and its vector lanes run along it.
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const int first = team.league_rank() * rows_per_team;
    Kokkos::parallel_for(
        Kokkos::TeamThreadRange(team, smaller(rows_per_team, (inner() * inner()) - first)), [&](int n) {
          const int i = 2 + ((first + n) / inner());
          const int j = 2 + ((first + n) % inner());
          Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, inner()), [&](int k) { relax(i, j, 2 + k); });
        });
  }

  /// The shell, with each cell on an edge left to the face that comes first.
  KOKKOS_FUNCTION void operator()(Shell /*tag*/, int n) const {
    const int u = 1 + (n / edge);
    const int v = 1 + (n % edge);
    const auto is_inner = [&](int i) { return i > 1 && i < edge; };
    for (int w = 1; w <= edge; w += edge > 1 ? edge - 1 : 1) {
      relax(w, u, v);
      if (is_inner(u)) relax(u, w, v);
      if (is_inner(u) && is_inner(v)) relax(u, v, w);
    }
  }
};

void halo_stencil(MpiProblem& problem) {
  const auto edge = static_cast<int>(problem.size("edge"));
  const Block before("teamtune::halo_stencil::before", 1, edge + 2, edge + 2, edge + 2);
  const Block after("teamtune::halo_stencil::after", 1, edge + 2, edge + 2, edge + 2);
  const Grid grid(problem.rank(), problem.ranks(), edge);
  const Halo faces(grid, before);

  problem.source(before, grid.values(0));
  problem.source(after, [](int /*round*/, std::int64_t /*offset*/) { return -1; });
  // What one rank that held the whole grid would get. The sums are of whole numbers, and so exact in any order.
  problem.expect(after, [grid](int round, std::int64_t offset) {
    const std::array<int, 3> cell = grid.locate(offset).second;
    if (grid.outside(cell) > 0) return -1.0;
    double sum = 0;
    for (int face = 0; face < 6; ++face) {
      std::array<int, 3> neighbour = cell;
      neighbour[face / 2] += face % 2 == 0 ? -1 : 1;
      sum += grid.value(round, 0, neighbour);
    }
    return sum * (1.0 / 6);
  });
  problem.moves_bytes(2 * sizeof(double) * edge * edge * edge);
  problem.does_flops(std::int64_t{6} * edge * edge * edge);

  problem.tune([&](const Config& config) {
    const Jacobi jacobi{before, after, edge, config.small_size("rows_per_team")};
    return faces.exchange()
        .during(team_for(pieces(jacobi.inner() * jacobi.inner(), jacobi.rows_per_team), jacobi))
        .after([&, jacobi] {
          faces.unpack();
          Kokkos::parallel_for("teamtune::halo_stencil::shell",
                               Kokkos::RangePolicy<Jacobi::Shell>(0, std::int64_t{edge} * edge), jacobi);
        });
  });
}

TEAMTUNE_WORKLOAD(halo_stencil)
    .describe("a Jacobi step whose TeamPolicy and halo exchange are tuned together")
    .sizes("edge", {32, 96})
    .quick({{{"edge", 16}}})
    .derive([](Settings& problem) {
      if (problem.at("edge").number() > 1200) throw InputError("axis edge: the limit is 1200 cells");
    })
    .memory([](const Settings& problem) { return 3 * sizeof(double) * std::pow(problem.at("edge").number() + 2, 3); })
    .team_policy()
    .option("rows_per_team", {32, 4});

}  // namespace teamtune::kernels
