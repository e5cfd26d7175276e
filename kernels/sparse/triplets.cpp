#include "sparse/triplets.hpp"

#include <algorithm>
#include <numeric>

#include "sparse/helpers.hpp"

namespace teamtune::kernels {
namespace {

void sort_row(Csr& csr, int row) {
  const int first = csr.offsets[row];
  const int end = csr.offsets[row + 1];
  if (std::is_sorted(csr.columns.begin() + first, csr.columns.begin() + end)) return;
  std::vector<std::pair<int, double>> entries(end - first);
  for (int i = first; i < end; ++i) entries[i - first] = {csr.columns[i], csr.values[i]};
  std::ranges::sort(entries);
  for (int i = first; i < end; ++i) std::tie(csr.columns[i], csr.values[i]) = entries[i - first];
}

void fill_rows(Csr& csr, const std::vector<Triplets>& parts, int first, int end) {
  std::vector<int> next(csr.offsets.begin() + first, csr.offsets.begin() + end);
  for (const Triplets& part : parts) {
    for (const Triplet& entry : part) {
      if (entry.row < first || entry.row >= end) continue;
      const int place = next[entry.row - first]++;
      csr.columns[place] = entry.column;
      csr.values[place] = entry.value;
    }
  }
  for (int row = first; row < end; ++row) sort_row(csr, row);
}

}  // namespace

Csr compress(const std::vector<Triplets>& parts, int rows, int cols) {
  Csr csr{.cols = cols, .offsets = std::vector<int>(rows + 1)};
  for (const Triplets& part : parts) {
    for (const Triplet& entry : part) ++csr.offsets[entry.row + 1];
  }
  std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
  csr.columns.resize(csr.offsets.back());
  csr.values.resize(csr.offsets.back());

  Helpers().share_out(rows, [&](int first, int end) { fill_rows(csr, parts, first, end); });
  return csr;
}

}  // namespace teamtune::kernels
