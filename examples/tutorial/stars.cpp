// The energy that binds a cloud of stars as it spreads. This is plain Kokkos, and docs/tutorial.md tunes it as it is.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <string>

namespace {

constexpr int count = 3000;

// As in many applications, every loop goes through one wrapper.
template <class Step>
void for_each_star(const std::string& label, const Step& step) {
  Kokkos::parallel_for(label, count, step);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int steps = 10;
  const Kokkos::View<double* [3]> x("x", count);
  const Kokkos::View<double*> energy("energy", count);

  const auto place = KOKKOS_LAMBDA(int i) {
    for (int axis = 0; axis < 3; ++axis) x(i, axis) = std::sin(i * (axis + 1.618));
  };
  const auto spread = KOKKOS_LAMBDA(int i) {
    for (int axis = 0; axis < 3; ++axis) x(i, axis) *= 1.01;
  };
  // Each pair counts once, so a star's work grows with its number.
  const auto potential = KOKKOS_LAMBDA(int i) {
    double sum = 0;
    for (int j = 0; j < i; ++j) {
      double square = 1e-4;
      for (int axis = 0; axis < 3; ++axis) square += (x(i, axis) - x(j, axis)) * (x(i, axis) - x(j, axis));
      sum -= 1 / std::sqrt(square);
    }
    energy(i) = sum;
  };
  const auto add = KOKKOS_LAMBDA(int i, double& sum) { sum += energy(i); };

  for_each_star("place", place);
  double total = 0;
  const Kokkos::Timer timer;
  for (int step = 0; step < steps; ++step) {
    for_each_star("spread", spread);
    for_each_star("potential", potential);
    Kokkos::parallel_reduce("total", count, add, total);
  }
  std::printf("energy %.10g after %d steps, in %.4f s\n", total, steps, timer.seconds());
}
