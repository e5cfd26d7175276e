#include <Kokkos_Core.hpp>
#include <cstdio>

void count_up(const Kokkos::View<int*>& x);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<int*> x("x", 100);
  count_up(x);
  int sum = 0;
  Kokkos::parallel_reduce("in the program", 100, KOKKOS_LAMBDA(int i, int& part) { part += x(i); }, sum);
  std::printf("sum %d\n", sum);
}
