#pragma once

// A symmetric or skew-symmetric file is meant to hold one triangle, and the other is its mirror image.

#include <string>
#include <vector>

#include "sparse/triplets.hpp"

namespace teamtune::kernels {

/// Adds an entry, and after it its image times `mirror`, unless that is zero or the entry is on the diagonal.
inline void add_with_image(Triplets& triplets, const Triplet& entry, double mirror) {
  triplets.push_back(entry);
  if (mirror != 0 && entry.row != entry.column)
    triplets.push_back({.row = entry.column, .column = entry.row, .value = mirror * entry.value});
}

/// For parts that `add_with_image` filled. Where the file gave both an entry and its image, keeps only the lower one
/// and its image. Throws InputError with `name` when the two disagree.
void drop_second_triangle(std::vector<Triplets>& parts, const std::string& name);

}  // namespace teamtune::kernels
