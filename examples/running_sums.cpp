// Tunes a RangePolicy whose iterations differ in cost. Link teamtune::main, then: running_sums sweep

#include <teamtune/range.hpp>

void running_sums(teamtune::RangeProblem& problem) {
  const auto count = static_cast<int>(problem.size("count"));
  const auto x = problem.random<Kokkos::View<double*>>("x", count);
  const Kokkos::View<double*> sums("sums", count);

  const auto host_x = teamtune::on_host(x);
  const Kokkos::View<double*, Kokkos::HostSpace> expected("expected", count);
  for (int i = 0; i < count; ++i) expected(i) = host_x(i) + (i > 0 ? expected(i - 1) : 0);
  problem.verify(sums, expected);

  // Iteration i adds i + 1 numbers, so equal shares of the range are not equal shares of the work.
  const auto kernel = KOKKOS_LAMBDA(int i) {
    double sum = 0;
    for (int j = 0; j <= i; ++j) sum += x(j);
    sums(i) = sum;
  };
  problem.tune([&](const teamtune::Config&) { return teamtune::range_for(Kokkos::RangePolicy<>(0, count), kernel); });
}

TEAMTUNE_WORKLOAD(running_sums).sizes("count", {4096});
