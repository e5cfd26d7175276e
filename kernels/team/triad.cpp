// a = b + 3 c. It does nothing but stream, so its bandwidth is the ceiling that other kernels are held against.

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

struct Triad {
  using Vector = Kokkos::View<double*>;

  Vector a, b, c;
  int chunk;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const std::int64_t first = std::int64_t{chunk} * team.league_rank();
    const auto count = static_cast<int>(smaller<std::int64_t>(chunk, static_cast<std::int64_t>(a.size()) - first));
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, count),
                         [&](int i) { a(first + i) = b(first + i) + (3 * c(first + i)); });
  }
};

void triad(TeamProblem& problem) {
  const std::int64_t n = problem.size("elements");
  const auto a = uninitialized<Triad::Vector>("teamtune::triad::a", n);
  const auto b = problem.random<Triad::Vector>("teamtune::triad::b", n);
  const auto c = problem.random<Triad::Vector>("teamtune::triad::c", n);
  {
    const auto expected = uninitialized<Triad::Vector>("teamtune::triad::expected", n);
    Kokkos::parallel_for(
        "teamtune::triad::reference", Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>(0, n),
        KOKKOS_LAMBDA(std::int64_t i) { expected(i) = b(i) + (3 * c(i)); });
    problem.verify(a, expected);
  }
  problem.moves_bytes(3 * sizeof(double) * n);
  problem.does_flops(2 * n);
  problem.tune([&](const Config& config) {
    const int chunk = config.small_size("chunk");
    return team_for(pieces(n, chunk), Triad{a, b, c, chunk});
  });
}

TEAMTUNE_WORKLOAD(triad)
    .describe("a = b + 3 c, the bandwidth ceiling")
    .ceiling()
    .sizes("elements", {on_gpu ? 1 << 26 : 1 << 24})
    .quick({{{"elements", on_gpu ? 1 << 24 : 1 << 22}}})
    .memory([](const Settings& problem) { return 5 * sizeof(double) * problem.at("elements").number(); })
    .option("chunk", {4096, 256, 1024, 65536});

}  // namespace teamtune::kernels
