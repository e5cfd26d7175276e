// Each cell of a cube becomes the mean of its neighbourhood: itself and the 6 cells across its faces, or all 27 around
// it.

#include <cmath>
#include <teamtune/mdrange.hpp>

namespace teamtune::kernels {

/// `in` has a layer of ghost cells, so cell (i, j, k) of `out` lies over its (i + 1, j + 1, k + 1).
template <int Points, class Cube>
struct Stencil {
  Cube in, out;
  /// How far apart the rows and the planes of `in` lie. That is the same in either layout, since it is a cube.
  std::int64_t row = in.extent_int(0);
  std::int64_t plane = row * row;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    // Working out an address for each neighbour would keep a GPU busier than the loads do.
    const double* centre = &in(i + 1, j + 1, k + 1);
    double sum = 0;
    if constexpr (Points == 7) {
      sum = centre[0] + centre[-1] + centre[1] + centre[-row] + centre[row] + centre[-plane] + centre[plane];
    } else {
      for (int a = -1; a <= 1; ++a) {
        for (int b = -1; b <= 1; ++b) {
          for (int c = -1; c <= 1; ++c) sum += centre[(a * plane) + (b * row) + c];
        }
      }
    }
    out(i, j, k) = sum * (1.0 / Points);
  }
};

/// The same another way: the whole cube, shifted to each neighbour in turn.
template <class Cube>
Cube reference_stencil(const Cube& in, int points) {
  const std::int64_t padded = in.extent_int(0);
  const std::int64_t edge = padded - 2;
  const Cube out("teamtune::stencil3d::expected", edge, edge, edge);
  // Both neighbourhoods look the same from every side, so the indices can be taken in the order of memory.
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    const int a = neighbour / 9;
    const int b = neighbour / 3 % 3;
    const int c = neighbour % 3;
    if (points == 7 && std::abs(a - 1) + std::abs(b - 1) + std::abs(c - 1) > 1) continue;
    Kokkos::parallel_for(
        "teamtune::stencil3d::reference", edge * edge, KOKKOS_LAMBDA(std::int64_t row) {
          const double* from = in.data() + (((((row / edge) + a) * padded) + (row % edge) + b) * padded) + c;
          for (int cell = 0; cell < edge; ++cell) out.data()[(row * edge) + cell] += from[cell] / points;
        });
  }
  return out;
}

template <class Layout>
void stencil3d_in(MDRangeProblem<3>& problem) {
  using Cube = Kokkos::View<double***, Layout>;
  const auto edge = static_cast<int>(problem.size("edge"));
  const auto points = static_cast<int>(problem.size("points"));
  const auto in = problem.random<Cube>("teamtune::stencil3d::in", edge + 2, edge + 2, edge + 2);
  const Cube out("teamtune::stencil3d::out", edge, edge, edge);
  // Values are below 1, so this is far more than rounding in any order gives.
  problem.verify(out, reference_stencil(in, points), 1e-14);
  problem.moves_bytes(sizeof(double) * (in.size() + out.size()));
  problem.does_flops(points * out.size());

  const Kokkos::MDRangePolicy<Kokkos::Rank<3>> cells({0, 0, 0}, {edge, edge, edge});
  problem.tune([&](const Config& /*config*/) {
    return points == 7 ? mdrange_for(cells, Stencil<7, Cube>{in, out}) : mdrange_for(cells, Stencil<27, Cube>{in, out});
  });
}

void stencil3d(MDRangeProblem<3>& problem) {
  if (problem.text("layout") == "left") {
    stencil3d_in<Kokkos::LayoutLeft>(problem);
  } else {
    stencil3d_in<Kokkos::LayoutRight>(problem);
  }
}

TEAMTUNE_WORKLOAD(stencil3d)
    .describe("a 7-point or 27-point stencil on a cube, with an MDRangePolicy")
    .sizes("edge", {on_gpu ? 384 : 192})
    .quick({{{"edge", on_gpu ? 128 : 48}}})
    .choice("points", {7, 27})
    // The back end's own layout comes first.
    .choice("layout", on_gpu ? std::vector<Value>{"left", "right"} : std::vector<Value>{"right", "left"})
    .derive([](Settings& problem) {
      if (problem.at("edge").number() > 1200) throw InputError("axis edge: the limit is 1200 cells");
    })
    .memory([](const Settings& problem) { return 4 * sizeof(double) * std::pow(problem.at("edge").number() + 2, 3); });

}  // namespace teamtune::kernels
