#include "sparse/reference.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include "sparse/helpers.hpp"

namespace teamtune::kernels {

void reference_product(const Csr& csr, const double* x, double* product, double* errors) {
  Helpers().for_each(csr.rows(), [&](int row) {
    double sum = 0;
    double magnitude = 0;
    for (int entry = csr.offsets[row]; entry < csr.offsets[row + 1]; ++entry) {
      const double term = csr.values[entry] * x[csr.columns[entry]];
      sum += term;
      magnitude += std::abs(term);
    }
    product[row] = sum;
    // The bound for two sums in any order. It is per row, because a user's rows may differ in scale by any factor.
    const int terms = csr.offsets[row + 1] - csr.offsets[row];
    errors[row] =
        2.0 * terms * (std::numeric_limits<double>::epsilon() * magnitude + std::numeric_limits<double>::denorm_min());
  });
}

std::size_t count_used_columns(const Csr& csr) {
  std::vector<char> is_used(csr.cols);
  Helpers().for_each(csr.offsets.back(), [&](int entry) {
    const std::atomic_ref flag(is_used[csr.columns[entry]]);
    if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
  });
  return std::ranges::count(is_used, 1);
}

}  // namespace teamtune::kernels
