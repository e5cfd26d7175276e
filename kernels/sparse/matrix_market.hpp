#pragma once

#include <istream>
#include <string>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

/// Reads a Matrix Market file, expanding a symmetric or skew-symmetric one. Entries given twice stay
/// apart and so add up. Throws InputError with `name` and the line number. Several threads each take `block_bytes` at a
/// time.
Csr read_matrix_market(std::istream& in, const std::string& name, std::size_t block_bytes = 2U << 20U);

/// The same from a file, which may be gzipped.
Csr read_matrix_market(const std::string& file);

}  // namespace teamtune::kernels
