#pragma once

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

struct BatchedGemmData {
  using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;

  Matrices a, b, c;
};

BatchedGemmData make_batched_gemm(TeamProblem& problem);
Launch batched_gemm_launch(const BatchedGemmData& data, const Config& config);
Launch blocked_gemm_launch(const BatchedGemmData& data, const Config& config);
Launch tensor_gemm_launch(const BatchedGemmData& data, const Config& config);

}  // namespace teamtune::kernels
