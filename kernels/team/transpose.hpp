#pragma once

#include <teamtune/teamtune.hpp>

namespace teamtune::kernels {

struct TransposeData {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;

  Matrix in, out;
};

TransposeData make_transpose(TeamProblem& problem);
Launch transpose_launch(const TransposeData& data, const Config& config);

}  // namespace teamtune::kernels
