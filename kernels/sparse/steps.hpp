#pragma once

// A sparse matrix laid out for a GPU. Its entries are in steps, each of which neighbouring threads load together.

#include <cstdint>
#include <limits>
#include <optional>
#include <variant>
#include <vector>

#include "sparse/csr.hpp"

namespace teamtune::kernels {

inline constexpr int step_entries = 32;

/// In place of an entry that a step lacks.
template <class Code>
inline constexpr Code no_entry = std::numeric_limits<Code>::max();

/// Where a group of strands starts. The next group's start is its end.
struct alignas(8) GroupStart {
  int step;
  int strand;
};

template <class Code>
struct Steps {
  std::vector<GroupStart> groups;
  /// Each strand's row, or the complement of that for a long row. Empty where strand i is row i.
  std::vector<int> targets;
  std::vector<int> long_rows;
  /// Each step's least column. An entry's code has its own as the distance from that, in as few bytes as will do.
  std::vector<int> first_columns{};
  Bulk<Code> codes{};
  Bulk<double> values{};
};

/// A group is a slice of strands, each of which has its own places in every step: one for each of its lanes.
using Slices = std::variant<Steps<std::uint8_t>, Steps<std::uint16_t>, Steps<std::uint32_t>>;

/// `lanes` must divide `step_entries`. Nothing where the slices would be mostly padding.
std::optional<Slices> cut_into_slices(const Csr& csr, int lanes);

/// A code's low bits are the entry's strand within its band.
inline constexpr unsigned strand_bits = 13;

/// So many strands in a row belong to one long row. They are few enough that their columns are close, and enough that a
/// step seldom has two entries of one of them.
inline constexpr int band_ways = 8;

/// A group is a band of at most `most_strands`, whose entries are sorted by column. Bands have about equal work, and
/// number a multiple of `cores`. The strands of long rows come last.
std::optional<Steps<std::uint32_t>> cut_into_bands(const Csr& csr, int most_strands, int cores);

}  // namespace teamtune::kernels
