#include "sparse/triangles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>

namespace teamtune::kernels {
namespace {

using Place = std::pair<int, int>;

Place place_of(const Triplet& entry) { return {entry.row, entry.column}; }

// Calls `visit` with each entry off the diagonal that the file gave, and its image.
template <class Visit>
void for_each_pair(std::vector<Triplets>& parts, const Visit& visit) {
  for (Triplets& part : parts) {
    for (std::size_t i = 0; i < part.size(); ++i) {
      if (part[i].row == part[i].column) continue;
      visit(part[i], part[i + 1]);
      ++i;
    }
  }
}

// The lower triangle as one half of the file gives it, in order, with the sum of each entry that is given twice.
Triplets lower_triangle(std::vector<Triplets>& parts, bool from_upper) {
  Triplets entries;
  for_each_pair(parts, [&](const Triplet& given, const Triplet& image) {
    if ((given.row < given.column) == from_upper) entries.push_back(from_upper ? image : given);
  });
  std::ranges::sort(entries, {}, place_of);
  std::size_t sums = 0;
  for (const Triplet& entry : entries) {
    if (sums > 0 && place_of(entries[sums - 1]) == place_of(entry)) {
      entries[sums - 1].value += entry.value;
    } else {
      entries[sums++] = entry;
    }
  }
  entries.resize(sums);
  return entries;
}

const Triplet* find_entry(const Triplets& sorted, const Triplet& wanted) {
  const auto found = std::ranges::lower_bound(sorted, place_of(wanted), {}, place_of);
  return found != sorted.end() && place_of(*found) == place_of(wanted) ? &*found : nullptr;
}

}  // namespace

void drop_second_triangle(std::vector<Triplets>& parts, const std::string& name) {
  // The two halves of an assembled matrix may have been rounded apart, in single precision too.
  constexpr double tolerance = 1e-6;
  bool has_lower = false;
  bool has_upper = false;
  for_each_pair(
      parts, [&](const Triplet& given, const Triplet&) { (given.row > given.column ? has_lower : has_upper) = true; });
  if (!has_lower || !has_upper) return;

  const Triplets lower = lower_triangle(parts, false);
  for (const Triplet& image : lower_triangle(parts, true)) {
    const Triplet* given = find_entry(lower, image);
    if (given == nullptr || std::abs(given->value - image.value) <= tolerance * std::abs(given->value)) continue;
    throw InputError(fmt::format(
        "{0}: entries ({1}, {2}) and ({2}, {1}) are both given, and lack the symmetry that the banner claims; if the "
        "file holds the whole matrix, call it general",
        name, image.row + 1, image.column + 1));
  }
  for_each_pair(parts, [&](Triplet& given, Triplet& image) {
    if (given.row < given.column && find_entry(lower, image) != nullptr) given.row = image.row = -1;
  });
  for (Triplets& part : parts) std::erase_if(part, [](const Triplet& entry) { return entry.row < 0; });
}

}  // namespace teamtune::kernels
