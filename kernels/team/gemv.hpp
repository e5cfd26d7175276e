#pragma once

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

template <class Scalar, class Layout>
struct GemvData {
  Kokkos::View<const Scalar**, Layout> a;
  Kokkos::View<const Scalar*> x;
  Kokkos::View<Scalar*> y;
  /// Where a GPU's panels meet: the sum so far of each row, and for each row of panels how many have added theirs.
  /// Both are zero between products.
  Kokkos::View<Scalar*> row_sums;
  Kokkos::View<int*> panels_done;
};

template <class Scalar, class Layout>
GemvData<Scalar, Layout> make_gemv(TeamProblem& problem) {
  const std::int64_t rows = problem.size("rows");
  const std::int64_t cols = problem.size("cols");
  const std::int64_t meeting = on_gpu && std::is_same_v<Layout, Kokkos::LayoutLeft> ? rows : 0;
  return {problem.random<Kokkos::View<Scalar**, Layout>>("teamtune::gemv::a", rows, cols),
          problem.random<Kokkos::View<Scalar*>>("teamtune::gemv::x", cols),
          Kokkos::View<Scalar*>("teamtune::gemv::y", rows), Kokkos::View<Scalar*>("teamtune::gemv::row_sums", meeting),
          Kokkos::View<int*>("teamtune::gemv::panels_done", meeting)};
}

/// For float and double, in both layouts.
template <class Scalar, class Layout>
Launch gemv_launch(const GemvData<Scalar, Layout>& data, const Config& config);

}  // namespace teamtune::kernels
