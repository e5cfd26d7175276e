// A wave in a box that is cut into slabs, one for each rank. This is plain Kokkos and MPI, with nothing of teamtune in
// it.
//
//   teamtune profile -- mpiexec -n 2 waves [EDGE [STEPS]]
//   teamtune tune --axis n=2,1 --time-from 'in (\S+) s' --result-from 'squares (\S+)' -- mpiexec -n {n} waves

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace waves {

using Field = Kokkos::View<double***, Kokkos::LayoutRight>;
using Cells = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
using Teams = Kokkos::TeamPolicy<>;

// The first and the last plane of a slab are copies of the neighbours' planes. They go through the host.
class Halo {
 public:
  Halo(int edge, int rank, int ranks)
      : planes_("halo", 4, edge, edge),
        neighbours_{rank > 0 ? rank - 1 : MPI_PROC_NULL, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL} {}

  void exchange(const Field& field) const {
    const int last = field.extent_int(0) - 1;
    const int count = field.extent_int(1) * field.extent_int(2);
    std::array<MPI_Request, 4> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (int side = 0; side < 2; ++side) {
      if (neighbours_.at(side) == MPI_PROC_NULL) continue;
      Kokkos::deep_copy(plane(planes_, side), plane(field, side == 0 ? 1 : last - 1));
      MPI_Irecv(&planes_(2 + side, 0, 0), count, MPI_DOUBLE, neighbours_.at(side), 0, MPI_COMM_WORLD,
                &requests.at(side));
      MPI_Isend(&planes_(side, 0, 0), count, MPI_DOUBLE, neighbours_.at(side), 0, MPI_COMM_WORLD,
                &requests.at(2 + side));
    }
    MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
    for (int side = 0; side < 2; ++side) {
      if (neighbours_.at(side) != MPI_PROC_NULL) Kokkos::deep_copy(plane(field, side * last), plane(planes_, 2 + side));
    }
  }

 private:
  template <class View>
  static Kokkos::View<double**, Kokkos::LayoutRight, typename View::memory_space> plane(const View& view, int index) {
    return Kokkos::subview(view, index, Kokkos::ALL, Kokkos::ALL);
  }

  Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace> planes_;
  std::array<int, 2> neighbours_;
};

// `before` becomes the next step.
void advance(const Field& now, const Field& before) {
  const auto step = KOKKOS_LAMBDA(int i, int j, int k) {
    const double around =
        now(i - 1, j, k) + now(i + 1, j, k) + now(i, j - 1, k) + now(i, j + 1, k) + now(i, j, k - 1) + now(i, j, k + 1);
    before(i, j, k) = (2 * now(i, j, k)) - before(i, j, k) + (0.25 * (around - (6 * now(i, j, k))));
  };
  const Cells inside({1, 1, 1}, {now.extent_int(0) - 1, now.extent_int(1) - 1, now.extent_int(2) - 1});
  Kokkos::parallel_for("advance", inside, step);
}

// A team for each row of cells.
double sum_of_squares(const Field& field) {
  const int edge = field.extent_int(1);
  const auto add_row = KOKKOS_LAMBDA(const Teams::member_type& team, double& sum) {
    const int i = 1 + (team.league_rank() / edge);
    const int j = team.league_rank() % edge;
    double row = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, edge), [&](int k, double& part) { part += field(i, j, k) * field(i, j, k); },
        row);
    Kokkos::single(Kokkos::PerTeam(team), [&] { sum += row; });
  };
  double own = 0;
  Kokkos::parallel_reduce("squares", Teams((field.extent_int(0) - 2) * edge, Kokkos::AUTO), add_row, own);
  double all = 0;
  MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return all;
}

void simulate(int edge, int steps, int rank, int ranks) {
  const int first = (edge - 2) * rank / ranks;
  const int planes = ((edge - 2) * (rank + 1) / ranks) - first;
  Field now("now", planes + 2, edge, edge);
  Field before("before", planes + 2, edge, edge);
  if (const int middle = (edge / 2) - first; middle >= 1 && middle <= planes)
    Kokkos::deep_copy(Kokkos::subview(now, middle, edge / 2, edge / 2), 1.0);

  const Halo halo(edge, rank, ranks);
  double squares = 0;
  const Kokkos::Timer timer;
  for (int step = 0; step < steps; ++step) {
    Kokkos::Profiling::pushRegion("halo");
    halo.exchange(now);
    Kokkos::Profiling::popRegion();
    advance(now, before);
    std::swap(now, before);
    if (step % 4 == 3 || step + 1 == steps) squares = sum_of_squares(now);
  }
  if (rank == 0) std::printf("sum of squares %.14g after %d steps, in %.4f s\n", squares, steps, timer.seconds());
}

}  // namespace waves

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const int edge = argc > 1 ? std::atoi(argv[1]) : 96;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 300;
  const bool is_usable = edge >= ranks + 2 && edge <= 1024 && steps >= 1;
  if (is_usable) {
    waves::simulate(edge, steps, rank, ranks);
  } else {
    std::fputs("usage: waves [EDGE [STEPS]], with EDGE from the ranks plus 2 up to 1024\n", stderr);
  }
  Kokkos::finalize();
  MPI_Finalize();
  return is_usable ? 0 : 2;
}
