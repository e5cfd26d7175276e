// Conjugate gradients for a 27-point Laplacian, on Kokkos and MPI, with its matrix-vector product launched three ways.
//
//   cg default|table|online [SIDE [SOLVES]]
//
// `table` reads TEAMTUNE_TABLE, as made by: teamtune tune spmv allreduce --axis form=thread_per_row --axis lanes=1
// `online` tunes as it goes, and saves its winner there.

#include <cmath>
#include <cstdio>
#include <teamtune/apply_mpi.hpp>

#include "cg_system.hpp"

// A sum over all ranks, done the way the table says.
class GlobalSum {
 public:
  explicit GlobalSum(std::string variant) : variant_(std::move(variant)) {
#if MPI_VERSION >= 4
    if (variant_.rfind("persistent", 0) == 0)
      MPI_Allreduce_init(&mine_, &sum_, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request_);
#endif
  }
  GlobalSum(const GlobalSum&) = delete;
  GlobalSum& operator=(const GlobalSum&) = delete;
  ~GlobalSum() {
    if (request_ != MPI_REQUEST_NULL) MPI_Request_free(&request_);
  }

  double operator()(double mine) {
    mine_ = mine;
    if (request_ != MPI_REQUEST_NULL) {
      MPI_Start(&request_);
    } else if (variant_ != "blocking") {
      MPI_Iallreduce(&mine_, &sum_, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request_);
    } else {
      MPI_Allreduce(&mine_, &sum_, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Wait(&request_, MPI_STATUS_IGNORE);
    return sum_;
  }

 private:
  std::string variant_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  double mine_ = 0;
  double sum_ = 0;
};

void run(const std::string& mode, int side, int solves) {
  const System system(side);
  const Product product = system.product();
  const teamtune::League league = teamtune::one_per_thread(system.rows);
  const Kokkos::Timer timer;

  teamtune::OnlineOptions options;
  options.ranks = teamtune::ranks_of(MPI_COMM_WORLD);
  teamtune::OnlineTuner tuner("cg_product", {{"side", side}, {"world", system.ranks}}, options);
  const auto multiply = [&] {
    if (mode == "online") {
      tuner.run([&](const teamtune::Config&) { return teamtune::team_for(league, product); });
    } else if (mode == "table") {
      Kokkos::parallel_for(
          teamtune::team_policy("spmv", {{"matrix", "stencil27"}, {"rows", system.rows}}, league, product), product);
    } else {
      const int team_size =
          Kokkos::TeamPolicy<>(1, Kokkos::AUTO).team_size_recommended(product, Kokkos::ParallelForTag());
      Kokkos::parallel_for(Kokkos::TeamPolicy<>(teamtune::pieces(system.rows, team_size), team_size), product);
    }
  };
  GlobalSum sum(mode == "table" ? teamtune::mpi_variant(MPI_COMM_WORLD, "allreduce", {{"bytes", 8}, {"op", "sum"}})
                                : "blocking");

  const Vector x("x", system.rows);
  int iterations = 0;
  double squares = 0;
  for (int n = 0; n < solves; ++n) {
    iterations += solve(system, x, system.right_hand_side(n), multiply, sum);
    squares += sum(dot(x, x));
  }
  if (system.rank == 0)
    std::printf("%s: %d iterations, norm %.9e, %.3f s\n", mode.c_str(), iterations, std::sqrt(squares),
                timer.seconds());
  if (system.rank == 0 && mode == "online")
    std::printf("%s %s\n", tuner.settled() ? "settled on" : "not settled; kept", tuner.config().text().c_str());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string mode = argc > 1 ? argv[1] : "";
  const int side = argc > 2 ? std::atoi(argv[2]) : 64;
  const bool is_valid = (mode == "default" || mode == "table" || mode == "online") && side >= ranks && side <= 400;
  if (is_valid) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    run(mode, side, argc > 3 ? std::atoi(argv[3]) : 1);
  } else {
    std::fputs("usage: cg default|table|online [SIDE [SOLVES]], with SIDE from the number of ranks to 400\n", stderr);
  }
  MPI_Finalize();
  return is_valid ? 0 : 2;
}
