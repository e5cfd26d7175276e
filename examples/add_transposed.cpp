// Tunes the tiles of an MDRangePolicy. Link teamtune::main, then: add_transposed sweep

#include <teamtune/mdrange.hpp>

void add_transposed(teamtune::MDRangeProblem<2>& problem) {
  const auto n = static_cast<int>(problem.size("order"));
  const auto a = problem.random<Kokkos::View<double**>>("a", n, n);
  const Kokkos::View<double**> sum("sum", n, n);

  const auto host_a = teamtune::on_host(a);
  const auto expected = Kokkos::create_mirror(sum);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) expected(i, j) = host_a(i, j) + host_a(j, i);
  }
  problem.verify(sum, expected);
  problem.moves_bytes(2 * sizeof(double) * n * n);

  // One of the two reads goes against the layout, unless the tile keeps it in cache.
  const auto kernel = KOKKOS_LAMBDA(int i, int j) { sum(i, j) = a(i, j) + a(j, i); };
  const Kokkos::MDRangePolicy<Kokkos::Rank<2>> policy({0, 0}, {n, n});
  problem.tune([&](const teamtune::Config&) { return teamtune::mdrange_for(policy, kernel); });
}

TEAMTUNE_WORKLOAD(add_transposed).sizes("order", {2048});
