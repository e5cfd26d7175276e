#include "team/gemv.hpp"

#include <limits>

namespace teamtune::kernels {

/// Sums a row in short runs, which rounds far less than one long sum does.
template <class Scalar, class Layout>
Kokkos::View<Scalar*> reference_gemv(const GemvData<Scalar, Layout>& data) {
  const auto y = uninitialized<Kokkos::View<Scalar*>>("teamtune::gemv::expected", data.a.extent(0));
  Kokkos::parallel_for(
      "teamtune::gemv::reference", y.size(), KOKKOS_LAMBDA(std::int64_t row) {
        constexpr std::size_t run = 64;
        double sum = 0;
        for (std::size_t first = 0; first < data.x.size(); first += run) {
          double part = 0;
          for (std::size_t col = first; col < smaller(first + run, data.x.size()); ++col)
            part += static_cast<double>(data.a(row, col)) * data.x(col);
          sum += part;
        }
        y(row) = static_cast<Scalar>(sum);
      });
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
      return (problem.at("precision") == "double" ? 8 : 4) * (rows + 1) * problem.at("cols").number() +
             (on_gpu ? 52 : 44) * rows;
    })
    .scratch()
    // --axis takes any of the first list, and the second is what is tried unasked.
    .option("form", {"team_per_row", "thread_per_row", "nested", "panel", "prefetch"})
    .option("form", on_gpu ? std::vector<Value>{"team_per_row", "thread_per_row", "panel"}
                           : std::vector<Value>{"team_per_row", "thread_per_row", "panel", "prefetch"})
    .option("lanes", on_gpu ? std::vector<Value>{1, 4} : std::vector<Value>{1, 4, 16})
    .option("row_block", on_gpu ? std::vector<Value>{1, 4} : std::vector<Value>{1, 2, 4, 8})
    .option("split", on_gpu ? std::vector<Value>{1, 8, 64, 512} : std::vector<Value>{1})
    .option("loads", on_gpu ? std::vector<Value>{"narrow", "wide", "streamed"} : std::vector<Value>{"narrow"})
    .option("panel_width", on_gpu ? std::vector<Value>{64} : std::vector<Value>{64, 16, 256, 1024, 4096})
    .option("panel_height", on_gpu ? std::vector<Value>{32, 128, 512} : std::vector<Value>{4096, 16384})
    .option("panels", on_gpu ? std::vector<Value>{1, 2, 4, 8, 16} : std::vector<Value>{1})
    .option("ahead", on_gpu ? std::vector<Value>{4096} : std::vector<Value>{4096, 1024});

}  // namespace teamtune::kernels
