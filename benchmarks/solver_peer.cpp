// The solver of examples/cg.cpp on one rank, with its own product launched from TEAMTUNE_TABLE and with Kokkos Kernels'
// spmv, in turns: solver_peer SIDE

#include <cstdlib>
#include <teamtune/apply.hpp>
#include <teamtune/errors.hpp>

#include "cg_system.hpp"
#include "common.hpp"
#include "kokkos_kernels_spmv.hpp"
#include "measure/speedup.hpp"
#include "support/text.hpp"

namespace teamtune::benchmarks {
namespace {

void compare_solvers(int side) {
  const System system(side);
  const Product product = system.product();
  const Vector x("x", system.rows);
  const Vector b = system.right_hand_side(0);
  const auto sampler = [&](const std::function<void()>& multiply) {
    const auto alone = [](double value) { return value; };
    const int iterations = solve(system, x, b, multiply, alone);
    std::printf("%d iterations, norm %.9e\n", iterations, std::sqrt(dot(x, x)));
    return [&, multiply, alone] {
      const Kokkos::Timer timer;
      solve(system, x, b, multiply, alone);
      Kokkos::fence();
      return timer.seconds();
    };
  };
  const auto tuned = [&] {
    Kokkos::parallel_for(
        team_policy("spmv", {{"matrix", "stencil27"}, {"rows", system.rows}}, one_per_thread(system.rows), product),
        product);
  };
  const auto peer = kokkos_kernels_spmv(KokkosSparse::SPMV_DEFAULT, product.offsets, product.columns, product.values,
                                        product.p, product.q);
  const auto samples = interleave({sampler(tuned), sampler(peer)}, 10);
  const Ratio ratio = estimate_speedup({samples[1], Trim::fifths}, {samples[0], Trim::fifths}).interval();
  std::printf("a solve: %.4g s from the table, %.4g s with Kokkos Kernels, peer/ours %.3f (%.3f to %.3f)\n",
              typical(samples[0]), typical(samples[1]), ratio.value, ratio.low, ratio.high);
}

}  // namespace
}  // namespace teamtune::benchmarks

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = teamtune::benchmarks::report_errors([&] {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const double side = argc == 2 ? teamtune::parse_number(argv[1]).value_or(0) : 0;
    if (side < 1 || side > 1000 || std::getenv("TEAMTUNE_TABLE") == nullptr)
      throw teamtune::InputError("usage: TEAMTUNE_TABLE=FOLDER solver_peer SIDE, with a side of 1 to 1000");
    teamtune::benchmarks::compare_solvers(static_cast<int>(side));
  });
  MPI_Finalize();
  return status;
}
