#include "team/spmv.hpp"

#include <cmath>
#include <filesystem>
#include <teamtune/once.hpp>

#include "sparse/generators.hpp"
#include "sparse/matrix_market.hpp"
#include "sparse/reference.hpp"

namespace teamtune::kernels {

Csr load_matrix(const std::string& matrix, int rows) {
  if (is_generated(matrix)) return generate(matrix, rows);
  if (!std::filesystem::exists(matrix))
    throw InputError("axis matrix: '" + matrix + "' is not stencil27, power_law or a file that exists");
  Csr csr;
  make_once(file_stamp(matrix), std::tie(csr.cols, csr.offsets, csr.columns, csr.values),
            [&] { csr = read_matrix_market(matrix); });
  return csr;
}

void verify_spmv(TeamProblem& problem, const Csr& csr, const SpmvData& data) {
  const auto x = on_host(data.x);
  const Kokkos::View<double*, Kokkos::HostSpace> expected("teamtune::spmv::expected", csr.rows());
  const Kokkos::View<double*, Kokkos::HostSpace> errors("teamtune::spmv::errors", csr.rows());
  reference_product(csr, x.data(), expected.data(), errors.data());
  for (int row = 0; row < csr.rows(); ++row) {
    if (!std::isfinite(errors(row)))
      throw InputError("the sum of row " + std::to_string(row + 1) + " overflows, so no config could be checked");
  }
  problem.verify(data.y, expected, Kokkos::create_mirror_view_and_copy(ExecutionSpace::memory_space(), errors));
}

void spmv(TeamProblem& problem) {
  if (!is_generated(problem.text("matrix"))) problem.reads(problem.text("matrix"));
  SpmvMatrix matrix(load_matrix(problem.text("matrix"), static_cast<int>(problem.size("rows"))), problem);
  const Csr& csr = matrix.on_host();
  verify_spmv(problem, csr, matrix.data());
  const std::size_t nonzeros = csr.values.size();
  problem.moves_bytes(((sizeof(double) + sizeof(int)) * (nonzeros + csr.rows())) +
                      (sizeof(double) * count_used_columns(csr)));
  problem.does_flops(2 * nonzeros);

  problem.tune([&](const Config& config) { return matrix.launch(config); });
}

// A file's own sizes replace the `rows` axis.
void add_matrix_sizes(Settings& problem) {
  require_int_sizes(problem, {"rows"});
  const std::string matrix = problem.at("matrix").text();
  const auto rows = static_cast<int>(problem.at("rows").number());
  if (is_generated(matrix)) {
    problem.update({{"cols", rows}, {"nonzeros", count_nonzeros(matrix, rows)}});
  } else {
    const Csr csr = load_matrix(matrix, rows);
    problem.update({{"rows", csr.rows()}, {"cols", csr.cols}, {"nonzeros", csr.values.size()}});
  }
}

TEAMTUNE_WORKLOAD(spmv)
    .describe("y = A x for a sparse matrix: stencil27, power_law or a Matrix Market file")
    .shapes({{{"matrix", "stencil27"}, {"rows", on_gpu ? 160 * 160 * 160 : 80 * 80 * 80}},
             {{"matrix", "power_law"}, {"rows", on_gpu ? 1 << 21 : 1 << 19}}})
    .quick({{{"matrix", "stencil27"}, {"rows", 24 * 24 * 24}}, {{"matrix", "power_law"}, {"rows", 1 << 14}}})
    .derive(add_matrix_sizes)
    .memory([](const Settings& problem) {
      const double nonzeros = problem.at("nonzeros").number();
      const double rows = problem.at("rows").number();
      // A GPU also tries two more layouts, or up to four for long rows.
      const int layouts = nonzeros < 4 * least_entries_a_lane * rows ? 2 : 4;
      return spmv_bytes(rows, problem.at("cols").number(), nonzeros) + (on_gpu ? 12 * layouts * nonzeros : 0);
    })
    .scratch()
    // --axis takes any of the first list, and the second is what is tried unasked.
    .option("form", {"thread_per_row", "balanced", "prefetch_matrix", "prefetch_all", "sliced", "banded"})
    .option("form", on_gpu ? std::vector<Value>{"thread_per_row", "balanced", "sliced", "banded"}
                           : std::vector<Value>{"thread_per_row", "balanced", "prefetch_matrix", "prefetch_all"})
    .option("lanes", {1, 4, 8})
    .option("block", on_gpu ? std::vector<Value>{1024, 512, 2048} : std::vector<Value>{1024, 1536});

}  // namespace teamtune::kernels
