#include <Kokkos_Core.hpp>

void count_up(const Kokkos::View<int*>& x) {
  Kokkos::parallel_for("in the library", x.extent(0), KOKKOS_LAMBDA(int i) { x(i) = i; });
}
