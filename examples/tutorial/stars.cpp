// The energy that binds a cloud of stars as it spreads. This is plain Kokkos, and the start of docs/tutorial.md.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>

namespace {

using Positions = Kokkos::View<double* [3]>;
using Energies = Kokkos::View<double*>;

// Each pair counts once, so a star's work grows with its number.
struct Potential {
  Positions x;
  Energies energy;

  KOKKOS_FUNCTION void operator()(int i) const {
    double sum = 0;
    for (int j = 0; j < i; ++j) {
      double square = 1e-4;
      for (int axis = 0; axis < 3; ++axis) square += (x(i, axis) - x(j, axis)) * (x(i, axis) - x(j, axis));
      sum -= 1 / std::sqrt(square);
    }
    energy(i) = sum;
  }
};

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int count = 3000;
  constexpr int steps = 10;
  const Positions x("x", count);
  const Energies energy("energy", count);
  const Kokkos::RangePolicy<> stars(0, count);

  const auto place = KOKKOS_LAMBDA(int i) {
    for (int axis = 0; axis < 3; ++axis) x(i, axis) = std::sin(i * (axis + 1.618));
  };
  const auto spread = KOKKOS_LAMBDA(int i) {
    for (int axis = 0; axis < 3; ++axis) x(i, axis) *= 1.01;
  };
  const auto add = KOKKOS_LAMBDA(int i, double& sum) { sum += energy(i); };

  Kokkos::parallel_for("place", stars, place);
  double total = 0;
  const Kokkos::Timer timer;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for("spread", stars, spread);
    Kokkos::parallel_for("potential", stars, Potential{x, energy});
    Kokkos::parallel_reduce("total", stars, add, total);
  }
  std::printf("energy %.10g after %d steps, in %.4f s\n", total, steps, timer.seconds());
}
