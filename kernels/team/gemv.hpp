#pragma once

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

template <class Scalar, class Layout>
struct GemvData {
  Kokkos::View<const Scalar**, Layout> a;
  Kokkos::View<const Scalar*> x;
  Kokkos::View<Scalar*> y;
  /// For each row of panels, how many have yet to reach its part of y, once the first has. Zero between products.
  Kokkos::View<int*> panels_waiting;
};

template <class Scalar, class Layout>
GemvData<Scalar, Layout> make_gemv(TeamProblem& problem) {
  const std::int64_t rows = problem.size("rows");
  const std::int64_t cols = problem.size("cols");
  const std::int64_t meeting = std::is_same_v<Layout, Kokkos::LayoutLeft> ? rows : 0;
  return {problem.random<Kokkos::View<Scalar**, Layout>>("teamtune::gemv::a", rows, cols),
          problem.random<Kokkos::View<Scalar*>>("teamtune::gemv::x", cols),
          Kokkos::View<Scalar*>("teamtune::gemv::y", rows),
          Kokkos::View<int*>("teamtune::gemv::panels_waiting", meeting)};
}

/// For float and double, in both layouts.
template <class Scalar, class Layout>
Launch gemv_launch(const GemvData<Scalar, Layout>& data, const Config& config);

}  // namespace teamtune::kernels
