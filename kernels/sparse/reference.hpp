#pragma once

#include "sparse/csr.hpp"

namespace teamtune::kernels {

/// For each row of the matrix: its product with x, and how far a sum in another order may be from that.
void reference_product(const Csr& csr, const double* x, double* product, double* errors);

}  // namespace teamtune::kernels
