#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <functional>
#include <memory>

namespace teamtune::benchmarks {

/// y = A x by Kokkos Kernels. Its handle keeps what the first call works out about the matrix.
inline std::function<void()> kokkos_kernels_spmv(KokkosSparse::SPMVAlgorithm algorithm,
                                                 const Kokkos::View<const int*>& offsets,
                                                 const Kokkos::View<const int*>& columns,
                                                 const Kokkos::View<const double*>& values,
                                                 const Kokkos::View<const double*>& x, const Kokkos::View<double*>& y) {
  using Space = Kokkos::DefaultExecutionSpace;
  using Matrix = KokkosSparse::CrsMatrix<const double, const int, Space::device_type, void, const int>;
  using Handle = KokkosSparse::SPMVHandle<Space, Matrix, Kokkos::View<const double*>, Kokkos::View<double*>>;
  const Matrix a("a", y.extent_int(0), x.extent_int(0), values.extent_int(0), values, offsets, columns);
  return
      [=, handle = std::make_shared<Handle>(algorithm)] { KokkosSparse::spmv(handle.get(), "N", 1.0, a, x, 0.0, y); };
}

}  // namespace teamtune::benchmarks
