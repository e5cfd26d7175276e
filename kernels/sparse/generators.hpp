#pragma once

#include <cstdint>
#include <string>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

/// True for "stencil27" and "power_law".
bool is_generated(const std::string& matrix);

/// The nonzeros that `generate` would give, without the memory. Throws InputError past max_nonzeros.
std::int64_t count_nonzeros(const std::string& matrix, int rows);

/// A square matrix with random values.
/// stencil27: each point of a cubic grid and its neighbours; the grid is cut short when `rows` is not a cube.
/// power_law: row lengths from a Pareto law (shape 1.25, at least 4, mean near 20), with columns spread at random.
Csr generate(const std::string& matrix, int rows);

}  // namespace teamtune::kernels
