#include "sparse/generators.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <teamtune/errors.hpp>

namespace teamtune::kernels {
namespace {

// Each walk calls entry(column) for the entries of a row in rising order, then end_row().
template <class Entry, class EndRow>
void walk_stencil(int rows, const Entry& entry, const EndRow& end_row) {
  auto side = static_cast<std::int64_t>(std::cbrt(rows));
  while (side * side * side < rows) ++side;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t x = row % side;
    const std::int64_t y = row / side % side;
    const std::int64_t z = row / side / side;
    for (auto k = std::max<std::int64_t>(z - 1, 0); k <= z + 1; ++k) {
      for (auto j = std::max<std::int64_t>(y - 1, 0); j <= std::min(y + 1, side - 1); ++j) {
        for (auto i = std::max<std::int64_t>(x - 1, 0); i <= std::min(x + 1, side - 1); ++i) {
          if (const std::int64_t column = (((k * side) + j) * side) + i; column < rows) entry(static_cast<int>(column));
        }
      }
    }
    end_row();
  }
}

// The standard fixes this engine's output, so the matrices are the same everywhere.
double unit_random(std::mt19937_64& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }

int power_law_length(std::mt19937_64& random, int rows) {
  return static_cast<int>(std::min<double>(rows, 4 * std::pow(1 - unit_random(random), -1 / 1.25)));
}

}  // namespace

bool is_generated(const std::string& matrix) { return matrix == "stencil27" || matrix == "power_law"; }

std::int64_t count_nonzeros(const std::string& matrix, int rows) {
  std::int64_t count = 27 * std::int64_t{rows};
  if (count <= max_nonzeros) {
    count = 0;
    if (matrix == "stencil27") {
      walk_stencil(rows, [&](int /*column*/) { ++count; }, [] {});
    } else {
      std::mt19937_64 lengths(1);
      for (int row = 0; row < rows; ++row) count += power_law_length(lengths, rows);
    }
  }
  if (count > max_nonzeros)
    throw InputError("axis rows: " + std::to_string(rows) + " is too large for spmv, whose limit is 2G nonzeros");
  return count;
}

Csr generate(const std::string& matrix, int rows) {
  Csr csr;
  csr.cols = rows;
  csr.columns.reserve(count_nonzeros(matrix, rows));
  csr.values.reserve(csr.columns.capacity());
  std::mt19937_64 random(2);
  const auto entry = [&](int column) {
    csr.columns.push_back(column);
    csr.values.push_back((2 * unit_random(random)) - 1);
  };
  const auto end_row = [&] { csr.offsets.push_back(static_cast<int>(csr.columns.size())); };
  if (matrix == "stencil27") {
    walk_stencil(rows, entry, end_row);
    return csr;
  }
  std::mt19937_64 lengths(1);
  for (int row = 0; row < rows; ++row) {
    // One column from each of `length` equal stretches, so they are distinct and sorted.
    const std::int64_t length = power_law_length(lengths, rows);
    for (std::int64_t k = 0; k < length; ++k) {
      const std::int64_t first = k * rows / length;
      entry(static_cast<int>(first + (random() % (((k + 1) * rows / length) - first))));
    }
    end_row();
  }
  return csr;
}

}  // namespace teamtune::kernels
