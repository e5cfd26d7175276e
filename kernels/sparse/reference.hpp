#pragma once

#include "sparse/csr.hpp"

namespace teamtune::kernels {

/// For each row of the matrix: its product with x, and how far a sum in another order may be from that.
void reference_product(const Csr& csr, const double* x, double* product, double* errors);

/// How many elements of x a product reads.
std::size_t count_used_columns(const Csr& csr);

}  // namespace teamtune::kernels
