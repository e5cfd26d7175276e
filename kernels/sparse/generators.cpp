#include "sparse/generators.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <teamtune/errors.hpp>

#include "sparse/helpers.hpp"

namespace teamtune::kernels {
namespace {

class Grid {
 public:
  explicit Grid(int points) : points_(points), side_(static_cast<int>(std::cbrt(points))) {
    while (std::int64_t{side_} * side_ * side_ < points) ++side_;
  }

  // Calls run(first, end) for each run of consecutive points next to this one, in rising order.
  template <class Run>
  void for_neighbours(int point, const Run& run) const {
    const int x = point % side_;
    const int y = point / side_ % side_;
    const int z = point / side_ / side_;
    for (int k = std::max(z - 1, 0); k <= z + 1; ++k) {
      for (int j = std::max(y - 1, 0); j <= std::min(y + 1, side_ - 1); ++j) {
        const int line = ((k * side_) + j) * side_;
        run(std::min(line + std::max(x - 1, 0), points_), std::min(line + std::min(x + 2, side_), points_));
      }
    }
  }

 private:
  int points_;
  int side_;
};

// The standard fixes this engine's output, so the matrices are the same everywhere.
double unit_random(std::mt19937_64& random) { return static_cast<double>(random() >> 11U) * 0x1p-53; }

int power_law_length(std::mt19937_64& random, int rows) {
  return static_cast<int>(std::min<double>(rows, 4 * std::pow(1 - unit_random(random), -1 / 1.25)));
}

// Calls take(length) for each row in turn.
template <class Take>
void for_row_lengths(const std::string& matrix, int rows, const Take& take) {
  const bool is_stencil = matrix == "stencil27";
  const Grid grid(rows);
  std::mt19937_64 random(1);
  for (int row = 0; row < rows; ++row) {
    int length = is_stencil ? 0 : power_law_length(random, rows);
    if (is_stencil) grid.for_neighbours(row, [&](int first, int end) { length += end - first; });
    take(length);
  }
}

// One column from each of so many equal stretches, so they are distinct and sorted.
void spread_columns(std::span<int> columns, std::int64_t cols, std::mt19937_64& random) {
  for (std::int64_t k = 0, first = 0; int& column : columns) {
    const std::int64_t end = ++k * cols / std::ssize(columns);
    column = static_cast<int>(first + (random() % (end - first)));
    first = end;
  }
}

}  // namespace

bool is_generated(const std::string& matrix) { return matrix == "stencil27" || matrix == "power_law"; }

std::int64_t count_nonzeros(const std::string& matrix, int rows) {
  std::int64_t count = 27 * std::int64_t{rows};
  if (count <= max_nonzeros) {
    count = 0;
    for_row_lengths(matrix, rows, [&](int length) { count += length; });
  }
  if (count > max_nonzeros)
    throw InputError("axis rows: " + std::to_string(rows) + " is too large for spmv, whose limit is 2G nonzeros");
  return count;
}

Csr generate(const std::string& matrix, int rows) {
  Csr csr{.cols = rows};
  csr.values.resize(count_nonzeros(matrix, rows));
  csr.columns.resize(csr.values.size());
  for_row_lengths(matrix, rows, [&](int length) { csr.offsets.push_back(csr.offsets.back() + length); });
  const bool is_stencil = matrix == "stencil27";
  const Grid grid(rows);
  // Each block has its own random numbers, so that the matrix is the same with any number of helpers.
  constexpr int block_rows = 4096;
  Helpers().for_each((rows + block_rows - 1) / block_rows, [&](int block) {
    std::mt19937_64 random(2 + block);
    for (int row = block * block_rows; row < std::min(rows, (block + 1) * block_rows); ++row) {
      const int first = csr.offsets[row];
      const auto columns = std::span(csr.columns).subspan(first, csr.offsets[row + 1] - first);
      if (is_stencil) {
        auto column = columns.begin();
        grid.for_neighbours(row, [&](int point, int end) {
          while (point < end) *column++ = point++;
        });
      } else {
        spread_columns(columns, rows, random);
      }
      for (double& value : std::span(csr.values).subspan(first, columns.size())) value = (2 * unit_random(random)) - 1;
    }
  });
  return csr;
}

}  // namespace teamtune::kernels
