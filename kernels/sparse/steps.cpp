#include "sparse/steps.hpp"

#include <algorithm>
#include <array>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <numeric>
#include <span>

#include "sparse/helpers.hpp"
#include "sparse/strands.hpp"

namespace teamtune::kernels {
namespace {

using StrandSpan = std::span<const Strand>;

// Lays out groups that have so many steps each. Nothing if they would be over half padding.
template <class Code>
std::optional<Steps<Code>> make_room(const Csr& csr, Strands& strands, const std::vector<int>& starts,
                                     const std::vector<int>& counts) {
  constexpr std::size_t harmless_padding = 1 << 18;
  const std::size_t total = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  if (total * step_entries > (2 * csr.values.size()) + harmless_padding) return std::nullopt;
  Steps<Code> steps{.groups = {{0, 0}}, .targets = {}, .long_rows = std::move(strands.long_rows)};
  for (std::size_t i = 0; i < counts.size(); ++i)
    steps.groups.push_back({steps.groups[i].step + counts[i], starts[i + 1]});
  if (strands.of_long_rows > 0 || !std::ranges::is_sorted(strands.all, {}, &Strand::target)) {
    steps.targets.resize(strands.all.size());
    std::ranges::transform(strands.all, steps.targets.begin(), &Strand::target);
  }
  steps.first_columns.resize(total);
  steps.codes.resize(total * step_entries);
  steps.values.resize(total * step_entries);
  return steps;
}

// The strands, taken so many at a time that their lanes fill a step.
struct Slicing {
  StrandSpan all;
  int lanes;

  std::size_t height() const { return step_entries / lanes; }
  std::size_t count() const { return (all.size() + height() - 1) / height(); }
  StrandSpan operator[](std::size_t i) const {
    return all.subspan(i * height(), std::min(height(), all.size() - (i * height())));
  }
};

// Each step takes the next entry of every lane whose column is near enough to the least of them. The others wait,
// which also brings the rows at a mesh's edge back in line with their neighbours. Returns the number of steps.
template <class Code>
int walk_slice(const Csr& csr, const Slicing& slices, std::size_t i, Steps<Code>* into = nullptr) {
  constexpr int done = std::numeric_limits<int>::max();
  std::array<Strand, step_entries> strands{};
  std::array<int, step_entries> columns{};
  for (int filled = 0; const Strand& strand : slices[i]) {
    for (int lane = 0; lane < slices.lanes; ++lane) strands[filled++] = share_of(strand, lane, slices.lanes);
  }
  const std::size_t first_step = into != nullptr ? into->groups[i].step : 0;
  const auto column_of = [&](const Strand& strand) {
    return strand.entries > 0 ? csr.columns[strand.first_entry] : done;
  };
  std::ranges::transform(strands, columns.begin(), column_of);
  for (int step = 0;; ++step) {
    const int least = std::ranges::min(columns);
    if (least == done) return step;
    if (into != nullptr) into->first_columns[first_step + step] = least;
    for (std::size_t lane = 0; lane < step_entries; ++lane) {
      Strand& strand = strands[lane];
      const auto distance = static_cast<std::uint32_t>(columns[lane] - least);
      const bool is_taken = columns[lane] != done && distance < no_entry<Code>;
      if (into != nullptr) {
        const std::size_t at = ((first_step + step) * step_entries) + lane;
        into->codes[at] = is_taken ? static_cast<Code>(distance) : no_entry<Code>;
        into->values[at] = is_taken ? csr.values[strand.first_entry] : 0;
      }
      if (!is_taken) continue;
      if (--strand.entries > 0) strand.first_entry += strand.stride;
      columns[lane] = column_of(strand);
    }
  }
}

// Of a sample of the slices.
template <class Code>
double sampled_bytes(const Csr& csr, const Slicing& slices) {
  double steps = 0;
  for (std::size_t i = 0; i < slices.count(); i += (slices.count() / 509) + 1)
    steps += walk_slice<Code>(csr, slices, i);
  return steps * (sizeof(Code) + sizeof(double));
}

template <class Code>
std::optional<Slices> slices_with(const Csr& csr, Strands& strands, const Slicing& slices) {
  std::vector<int> counts(slices.count());
  std::vector<int> starts{0};
  for (std::size_t i = 0; i < counts.size(); ++i) starts.push_back(starts[i] + static_cast<int>(slices[i].size()));
  Helpers().for_each(static_cast<int>(counts.size()),
                     [&](std::size_t i) { counts[i] = walk_slice<Code>(csr, slices, i); });
  auto steps = make_room<Code>(csr, strands, starts, counts);
  if (!steps) return std::nullopt;
  Helpers().for_each(static_cast<int>(counts.size()), [&](std::size_t i) { walk_slice(csr, slices, i, &*steps); });
  return std::move(*steps);
}

// A slice is as long as its longest strand, so those of like length belong together. They move only a short way, since
// neighbouring rows read the same part of x, and only if that saves more than a list of their rows costs.
void gather_like_lengths(const Csr& csr, Strands& strands, const Slicing& slices) {
  constexpr std::size_t window = std::size_t{8} * step_entries;
  std::size_t padded = 0;
  for (std::size_t i = 0; i < slices.count(); ++i)
    padded += slices.height() * std::ranges::max(slices[i], {}, &Strand::entries).entries;
  if (padded <= csr.values.size() + (csr.values.size() / 16) + (strands.all.size() / 2)) return;
  Helpers().for_each(static_cast<int>(((strands.all.size() - 1) / window) + 1), [&](std::size_t i) {
    const auto part = std::span(strands.all).subspan(i * window, std::min(window, strands.all.size() - (i * window)));
    std::ranges::stable_sort(part, std::greater(), &Strand::entries);
  });
}

// The first strand of each band, if none has more than these, and then the number of strands.
std::vector<int> band_starts(StrandSpan strands, int most_strands, std::size_t most_entries) {
  std::vector<int> starts{0};
  std::size_t entries = 0;
  for (int i = 0; i < std::ssize(strands); ++i) {
    if (i - starts.back() == most_strands || (entries > 0 && entries + strands[i].entries > most_entries)) {
      starts.push_back(i);
      entries = 0;
    }
    entries += strands[i].entries;
  }
  starts.push_back(static_cast<int>(strands.size()));
  return starts;
}

std::vector<int> balanced_band_starts(StrandSpan strands, std::size_t entries, int most_strands, std::size_t cores) {
  const auto count_with = [&](std::size_t most) { return band_starts(strands, most_strands, most).size() - 1; };
  std::size_t enough = (entries / ((strands.size() / most_strands) + 1)) + 1;
  const std::size_t bands = (count_with(enough) + cores - 1) / cores * cores;
  for (std::size_t too_few = entries / bands; enough > too_few + (too_few / 64) + 1;) {
    const std::size_t middle = std::midpoint(too_few, enough);
    (count_with(middle) <= bands ? enough : too_few) = middle;
  }
  return band_starts(strands, most_strands, enough);
}

// An entry's column and strand, and its place in the matrix.
struct SortedEntry {
  std::uint64_t key;
  int entry;
};

// Calls take(first_column, entries) for each step.
template <class Take>
void walk_band(std::span<const SortedEntry> entries, const Take& take) {
  while (!entries.empty()) {
    const std::uint64_t column = entries.front().key >> strand_bits;
    std::size_t count = std::min<std::size_t>(step_entries, entries.size());
    while (entries[count - 1].key - (column << strand_bits) >= no_entry<std::uint32_t>) --count;
    take(column, entries.first(count));
    entries = entries.subspan(count);
  }
}

std::vector<SortedEntry> sorted_entries(const Csr& csr, StrandSpan band) {
  std::vector<SortedEntry> entries;
  for (std::size_t i = 0; i < band.size(); ++i) {
    for (int k = 0; k < band[i].entries; ++k) {
      const int entry = band[i].first_entry + (k * band[i].stride);
      entries.push_back({(static_cast<std::uint64_t>(csr.columns[entry]) << strand_bits) | i, entry});
    }
  }
  boost::sort::spreadsort::integer_sort(
      entries.begin(), entries.end(), [](const SortedEntry& one, unsigned bits) { return one.key >> bits; },
      [](const SortedEntry& a, const SortedEntry& b) { return a.key < b.key; });
  entries.shrink_to_fit();
  return entries;
}

}  // namespace

std::optional<Slices> cut_into_slices(const Csr& csr, int lanes) {
  Strands strands = split_into_strands(csr, step_entries / lanes, lanes);
  const Slicing slicing{strands.all, lanes};
  gather_like_lengths(csr, strands, slicing);
  const std::array bytes{sampled_bytes<std::uint8_t>(csr, slicing), sampled_bytes<std::uint16_t>(csr, slicing),
                         sampled_bytes<std::uint32_t>(csr, slicing)};
  const double least = std::ranges::min(bytes);
  std::optional<Slices> slices;
  if (least < bytes[2])
    slices = bytes[0] == least ? slices_with<std::uint8_t>(csr, strands, slicing)
                               : slices_with<std::uint16_t>(csr, strands, slicing);
  // The sample may have misled.
  return slices ? std::move(slices) : slices_with<std::uint32_t>(csr, strands, slicing);
}

std::optional<Steps<std::uint32_t>> cut_into_bands(const Csr& csr, int most_strands, int cores) {
  Strands strands = split_into_strands(csr, band_ways);
  // The bands of long rows are dense, and so quick. They come last, to fill the gaps that the others leave.
  std::ranges::rotate(strands.all, strands.all.begin() + static_cast<std::ptrdiff_t>(strands.of_long_rows));
  const std::vector<int> starts = balanced_band_starts(strands.all, csr.values.size(), most_strands, cores);
  std::vector<std::vector<SortedEntry>> bands(starts.size() - 1);
  std::vector<int> counts(bands.size());
  Helpers().for_each(static_cast<int>(bands.size()), [&](std::size_t i) {
    bands[i] = sorted_entries(csr, StrandSpan(strands.all).subspan(starts[i], starts[i + 1] - starts[i]));
    walk_band(bands[i], [&](std::uint64_t /*column*/, auto /*entries*/) { ++counts[i]; });
  });
  auto steps = make_room<std::uint32_t>(csr, strands, starts, counts);
  if (!steps) return std::nullopt;
  Helpers().for_each(static_cast<int>(bands.size()), [&](std::size_t i) {
    std::size_t step = steps->groups[i].step;
    walk_band(bands[i], [&](std::uint64_t column, std::span<const SortedEntry> entries) {
      for (std::size_t lane = 0; lane < step_entries; ++lane) {
        const bool has_one = lane < entries.size();
        steps->codes[(step * step_entries) + lane] =
            has_one ? static_cast<std::uint32_t>(entries[lane].key - (column << strand_bits)) : no_entry<std::uint32_t>;
        steps->values[(step * step_entries) + lane] = has_one ? csr.values[entries[lane].entry] : 0;
      }
      steps->first_columns[step++] = static_cast<int>(column);
    });
    bands[i] = std::vector<SortedEntry>();
  });
  return steps;
}

}  // namespace teamtune::kernels
