#include "search/size_grid.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

namespace teamtune {
namespace {

// A winner is used only up to the middle of a gap, and so costs a lookup well under this.
constexpr double tolerated_loss = 0.03;

double squared_distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

}  // namespace

SizeGrid::SizeGrid(const std::vector<Settings>& sizes) {
  for (const Settings& size : sizes) {
    Point& point = points_.emplace_back();
    for (const auto& [axis, value] : size) point.push_back(std::log2(value.number() > 0 ? value.number() : 0.5));
  }
  std::set<Point> corners{points_.front()};
  for (std::size_t axis = 0; axis < points_.front().size(); ++axis) {
    const auto [low, high] = std::ranges::minmax(points_, {}, [&](const Point& point) { return point[axis]; });
    dimensions_ += low[axis] < high[axis] ? 1 : 0;
    for (Point corner : std::exchange(corners, {})) {
      for (const double end : {low[axis], high[axis]}) {
        corner[axis] = end;
        corners.insert(corner);
      }
    }
  }
  for (const Point& corner : corners) {
    const std::size_t nearest =
        std::ranges::min_element(points_, {}, [&](const Point& point) { return squared_distance(point, corner); }) -
        points_.begin();
    if (std::ranges::count(corners_, nearest) == 0) corners_.push_back(nearest);
  }
}

std::size_t SizeGrid::most() const { return std::clamp(corners_.size() + 1, points_.size() / 2, points_.size()); }

std::vector<SizeGrid::Gap> SizeGrid::gaps(const std::vector<std::size_t>& winners,
                                          const std::vector<bool>& taken) const {
  std::vector<Gap> gaps;
  for (const std::size_t a : winners) {
    for (const std::size_t b : winners) {
      if (a >= b) continue;
      // A size is between two others when it is inside the ball that has them at its poles. Then this is negative, and
      // the more so the nearer it is to the centre.
      const auto outside = [&](std::size_t i) {
        return squared_distance(points_[a], points_[i]) + squared_distance(points_[i], points_[b]) -
               squared_distance(points_[a], points_[b]) + 1e-9;
      };
      if (std::ranges::any_of(winners, [&](std::size_t i) { return outside(i) < 0; })) continue;
      std::optional<std::size_t> middle;
      for (std::size_t i = 0; i < points_.size(); ++i) {
        if (!taken[i] && outside(i) < (middle ? outside(*middle) - 1e-9 : 0)) middle = i;
      }
      if (middle) gaps.push_back({.a = a, .b = b, .middle = *middle});
    }
  }
  return gaps;
}

std::vector<std::size_t> SizeGrid::worth_adding(std::vector<Gap> gaps, std::size_t count) const {
  std::erase_if(gaps, [](const Gap& gap) { return gap.loss <= tolerated_loss; });
  std::ranges::stable_sort(gaps, std::greater(), [&](const Gap& gap) {
    // A winner that is hopeless at the far end says no more about the middle than one that is merely bad there.
    return std::min(gap.loss, 0.5) * std::pow(squared_distance(points_[gap.a], points_[gap.b]), dimensions_ / 2.0);
  });
  std::vector<std::size_t> middles;
  for (const Gap& gap : gaps) {
    if (middles.size() < count && std::ranges::count(middles, gap.middle) == 0) middles.push_back(gap.middle);
  }
  return middles;
}

}  // namespace teamtune
