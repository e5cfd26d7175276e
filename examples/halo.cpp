// Heat spreading on a grid whose rows are dealt out to the ranks. Its halo exchange is a site:
//   teamtune tune --out tuned -- mpiexec -n 2 halo
//   teamtune run tuned -- mpiexec -n 2 halo

#include <cstdio>
#include <cstdlib>
#include <teamtune/exchange_site.hpp>

using Grid = Kokkos::View<double**, Kokkos::LayoutRight>;

void relax(const Grid& now, const Grid& next, int first_row, int end_row) {
  const int columns = now.extent_int(1);
  Kokkos::parallel_for(
      "relax", Kokkos::RangePolicy<>(first_row * columns, end_row * columns), KOKKOS_LAMBDA(int cell) {
        const int i = cell / columns;
        const int j = cell % columns;
        next(i, j) = (now(i - 1, j) + now(i + 1, j) + now(i, (j + 1) % columns) + now(i, j)) / 4;
      });
}

double sum_of_squares(const Grid& grid, int rows) {
  const int columns = grid.extent_int(1);
  double sum = 0;
  Kokkos::parallel_reduce(
      "squares", rows * columns,
      KOKKOS_LAMBDA(int cell, double& part) {
        const double value = grid(1 + (cell / columns), cell % columns);
        part += value * value;
      },
      sum);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

void simulate(int columns, int steps) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int up = (rank + ranks - 1) % ranks;
  const int down = (rank + 1) % ranks;
  // Rows 0 and rows + 1 are copies of the neighbours' own.
  constexpr int rows = 8;
  Grid now("now", rows + 2, columns);
  Grid next("next", rows + 2, columns);
  Kokkos::deep_copy(Kokkos::subview(now, 1, Kokkos::ALL), 1.0 + rank);

  using teamtune::incoming, teamtune::outgoing, teamtune::send_receive;
  const auto row = [&](int i) { return Kokkos::subview(now, i, Kokkos::ALL); };
  teamtune::ExchangeSite halo("ghost_rows", MPI_COMM_WORLD, [&] {
    return teamtune::Exchange().step({send_receive(outgoing(row(1)), up, incoming(row(rows + 1)), down),
                                      send_receive(outgoing(row(rows)), down, incoming(row(0)), up)});
  });

  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) {
    halo.start();
    relax(now, next, 2, rows);
    halo.finish();
    relax(now, next, 1, 2);
    relax(now, next, rows, rows + 1);
    Kokkos::fence();
    std::swap(now, next);
  }
  const double seconds = MPI_Wtime() - start;
  const double sum = sum_of_squares(now, rows);
  if (rank == 0) std::printf("sum of squares %.12g, %s, %.4f s\n", sum, std::string(halo.variant()).c_str(), seconds);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    simulate(argc > 1 ? std::atoi(argv[1]) : 64, argc > 2 ? std::atoi(argv[2]) : 2000);
  }
  MPI_Finalize();
}
