#include "sparse/strands.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <tuple>

namespace teamtune::kernels {

Strands split_into_strands(const Csr& csr, int ways, int lanes) {
  // Splitting costs atomic additions, so rows that are all about as long stay whole, within reason.
  const std::int64_t twice_the_mean = 2 * std::ssize(csr.columns) / std::max(1, csr.rows());
  const std::int64_t longest_whole_row =
      std::max<std::int64_t>(std::int64_t{128} * lanes, std::min<std::int64_t>(twice_the_mean, 512));
  const int strand_entries = 32 * lanes;
  struct Stretch {
    int reach, column, row, begin, end;
  };
  Strands strands;
  std::vector<Stretch> stretches;
  for (int row = 0; row < csr.rows(); ++row) {
    const int first = csr.offsets[row];
    const std::int64_t length = csr.offsets[row + 1] - first;
    if (length <= longest_whole_row) continue;
    strands.long_rows.push_back(row);
    const std::int64_t count = ((length - 1) / (std::int64_t{strand_entries} * ways)) + 1;
    for (std::int64_t k = 0; k < count; ++k) {
      const int begin = first + static_cast<int>(k * length / count);
      const int end = first + static_cast<int>((k + 1) * length / count);
      const auto span = static_cast<unsigned>(csr.columns[end - 1] - csr.columns[begin]);
      stretches.push_back({static_cast<int>(std::bit_width(span)), csr.columns[begin], row, begin, end});
    }
  }
  std::ranges::sort(stretches, std::greater(), [](const Stretch& s) { return std::tuple(s.reach, s.column, s.row); });

  strands.all.reserve(csr.rows() + (stretches.size() * ways));
  for (const Stretch& stretch : stretches) {
    const Strand whole{~stretch.row, stretch.begin, 1, stretch.end - stretch.begin};
    for (int k = 0; k < ways; ++k) strands.all.push_back(share_of(whole, k, ways));
  }
  strands.of_long_rows = strands.all.size();
  for (int row = 0; row < csr.rows(); ++row) {
    const int length = csr.offsets[row + 1] - csr.offsets[row];
    if (length <= longest_whole_row) strands.all.push_back({row, csr.offsets[row], 1, length});
  }
  return strands;
}

}  // namespace teamtune::kernels
