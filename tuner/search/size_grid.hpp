#pragma once

#include <cstddef>
#include <teamtune/settings.hpp>
#include <vector>

namespace teamtune {

/// Sizes of which only some are to be tuned, on the log scale by which a lookup finds the nearest. Each is given by its
/// index.
class SizeGrid {
 public:
  /// Two sizes with no other winner between them, and the free size that is nearest their middle.
  struct Gap {
    std::size_t a = 0;
    std::size_t b = 0;
    std::size_t middle = 0;
    /// The share by which each one's winner is slower on the other, in the mean.
    double loss = 0;
  };

  /// All have the same axes in the same order, with numbers for values.
  explicit SizeGrid(const std::vector<Settings>& sizes);

  /// The sizes to begin with: the nearest to each corner of the grid.
  const std::vector<std::size_t>& corners() const { return corners_; }
  /// How many to tune at the most: half, or in a small grid one more than its corners.
  std::size_t most() const;

  /// Between the sizes that have `winners`, where there is a size that is not `taken`.
  std::vector<Gap> gaps(const std::vector<std::size_t>& winners, const std::vector<bool>& taken) const;
  /// Up to `count` middles, of the gaps that lose most over the most sizes. None for gaps that lose next to nothing.
  std::vector<std::size_t> worth_adding(std::vector<Gap> gaps, std::size_t count) const;

 private:
  using Point = std::vector<double>;

  std::vector<Point> points_;
  std::vector<std::size_t> corners_;
  /// The axes that have more than one value.
  int dimensions_ = 0;
};

}  // namespace teamtune
