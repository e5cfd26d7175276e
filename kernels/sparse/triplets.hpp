#pragma once

#include <vector>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

struct Triplet {
  int row;
  int column;
  double value;
};

using Triplets = std::vector<Triplet>;

/// The matrix that has the entries of all `parts`, with each row's columns in order.
Csr compress(const std::vector<Triplets>& parts, int rows, int cols);

}  // namespace teamtune::kernels
