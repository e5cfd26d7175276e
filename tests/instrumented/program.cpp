// Whole programs: many kernels behind one wrapper, and large or awkward ranges.

#include "../library/simulated_clock.hpp"
#include "modes.hpp"

namespace unedited {
namespace {

template <class Step>
void for_each(const std::string& label, int count, const Step& step) {
  Kokkos::parallel_for(label, count, KOKKOS_LAMBDA(int i) { step(i); });
}

}  // namespace

void wrapped(const Arguments& arguments) {
  const Numbers x = ramp("x", 500);
  const std::string& label = arguments.at(0);
#ifdef WITH_A_LAMBDA_ABOVE
  for_each(label, 500, KOKKOS_LAMBDA(int i) { x(i) += 0; });
#endif
  for_each(label, 500, KOKKOS_LAMBDA(int i) { x(i) += 1; });
  for_each(label, 500, KOKKOS_LAMBDA(int i) { x(i) *= 2; });
  for_each(label, 500, KOKKOS_LAMBDA(int i) { x(i) -= i; });
  print_sum(x);
}

// So many kernels that take almost no time, and then one that takes all of it.
void shares(const Arguments& arguments) {
  using Host = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
  const Kokkos::View<double*, Kokkos::HostSpace> x("x", 64);
  const auto launch = [&](const std::string& label, double seconds) {
    Kokkos::parallel_for(label, Host(0, 64), [=](int i) {
      x(i) += 1;
      if (i == 0) teamtune::test::spend(seconds);
    });
  };
  for (int cold = 0; cold < std::stoi(arguments.at(0)); ++cold) launch("cold " + std::to_string(cold), 1e-5);
  for (int step = 0; step < 100; ++step) launch("hot", 1e-3);
  print_sum(x);
}

// Counts the cells of a box with these extents, and adds up their places.
void cells(const Arguments& arguments) {
  const std::int64_t rows = std::stoll(arguments.at(0));
  const std::int64_t columns = std::stoll(arguments.at(1));
  std::int64_t sum = 0;
  Kokkos::parallel_reduce(
      "cells", Box<2, Kokkos::IndexType<std::int64_t>>({std::int64_t{0}, std::int64_t{0}}, {rows, columns}),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t j, std::int64_t& so_far) { so_far += 1 + i + (3 * j); }, sum);
  std::printf("sum %lld\n", static_cast<long long>(sum));
}

// Boxes of so many rows that start in their ghost cells. The View has room for a tile that runs over.
void ghosts(const Arguments& arguments) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::View<double**, Kokkos::HostSpace> visits("visits", 200, 8);
  for (const std::string& argument : arguments) {
    const Box<2, Host, Kokkos::IndexType<int>> box({-2, 0}, {std::stoi(argument) - 2, 8});
    Kokkos::parallel_for("ghosts", box, [=](int i, int j) { visits(i + 2, j) += 1; });
  }
  Kokkos::parallel_for("generic", Kokkos::RangePolicy<Host>(0, 200), [=](auto& i) { visits(i, 0) += 1; });
  print_sum(visits);
}

Lifelong::Lifelong() : x_("lifelong", 300) { launch(); }
Lifelong::~Lifelong() {
  launch();
  print_sum(x_);
}
void Lifelong::launch() const {
  const Numbers x = x_;
  Kokkos::parallel_for("lifelong", 300, KOKKOS_LAMBDA(int i) { x(i) += i; });
}

void neighbours(const Arguments& /*arguments*/) {
  const Kokkos::View<double**> plane("plane", 40, 64);
  Kokkos::parallel_for("plane", Box<2>({0, 0}, {40, 64}), KOKKOS_LAMBDA(int i, int j) { plane(i, j) += i + j; });
  print_sum(plane);
}

}  // namespace unedited
