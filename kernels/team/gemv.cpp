#include "team/gemv.hpp"

#include <limits>

namespace teamtune::kernels {

template <class Scalar, class Layout>
auto reference_gemv(const GemvData<Scalar, Layout>& data) {
  const auto a = on_host(data.a);
  const auto x = on_host(data.x);
  std::vector<long double> sums(a.extent(0));
  // In the order of memory, whichever that is.
  constexpr bool by_rows = std::is_same_v<Layout, Kokkos::LayoutRight>;
  for (std::size_t outer = 0; outer < a.extent(by_rows ? 0 : 1); ++outer) {
    long double along_row = 0;
    for (std::size_t inner = 0; inner < a.extent(by_rows ? 1 : 0); ++inner) {
      const std::size_t i = by_rows ? outer : inner;
      const std::size_t j = by_rows ? inner : outer;
      (by_rows ? along_row : sums[i]) += static_cast<long double>(a(i, j)) * x(j);
    }
    if (by_rows) sums[outer] = along_row;
  }
  Kokkos::View<Scalar*, Kokkos::HostSpace> y("teamtune::gemv::expected", sums.size());
  std::copy(sums.begin(), sums.end(), y.data());
  return y;
}

template <class Scalar, class Layout>
void gemv_of(TeamProblem& problem) {
  const std::int64_t rows = problem.size("rows");
  const std::int64_t cols = problem.size("cols");
  const auto data = make_gemv<Scalar, Layout>(problem);
  // Terms have random signs and are below 1, so rounding in any order stays far under one epsilon a term.
  problem.verify(data.y, reference_gemv(data), std::numeric_limits<Scalar>::epsilon() * static_cast<double>(cols + 16));
  problem.moves_bytes(sizeof(Scalar) * ((rows * cols) + rows + cols));
  problem.does_flops(2 * rows * cols);
  problem.tune([&](const Config& config) { return gemv_launch(data, config); });
}

void gemv(TeamProblem& problem) {
  const bool right = problem.text("layout") == "right";
  if (problem.text("precision") == "double") {
    right ? gemv_of<double, Kokkos::LayoutRight>(problem) : gemv_of<double, Kokkos::LayoutLeft>(problem);
  } else {
    right ? gemv_of<float, Kokkos::LayoutRight>(problem) : gemv_of<float, Kokkos::LayoutLeft>(problem);
  }
}

TEAMTUNE_WORKLOAD(gemv)
    .describe("y = A x for a dense matrix")
    .shapes({{{"rows", on_gpu ? 16384 : 4096}, {"cols", 4096}},
             {{"rows", on_gpu ? 1048576 : 262144}, {"cols", 64}},
             {{"rows", 256}, {"cols", 262144}}})
    .quick({{{"rows", 1024}, {"cols", 1024}}})
    .choice("layout", {"right", "left"})
    .choice("precision", {"double", "float"})
    .derive([](Settings& problem) { require_int_sizes(problem, {"rows", "cols"}); })
    .memory([](const Settings& problem) {
      const double rows = problem.at("rows").number();
      return (problem.at("precision") == "double" ? 8 : 4) * (rows + 1) * problem.at("cols").number() + 40 * rows;
    })
    .scratch()
    .option("form", {"team_per_row", "thread_per_row", "nested", "panel"})
    .option("lanes", on_gpu ? std::vector<Value>{1, 4} : std::vector<Value>{1, 4, 16})
    .option("row_block", {1, 4})
    .option("split", on_gpu ? std::vector<Value>{1, 64} : std::vector<Value>{1})
    .option("loads", on_gpu ? std::vector<Value>{"narrow", "wide"} : std::vector<Value>{"narrow"})
    .option("panel_width", {64, 16, 256});

}  // namespace teamtune::kernels
