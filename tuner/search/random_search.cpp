#include <algorithm>
#include <numeric>
#include <random>

#include "search/search.hpp"

namespace teamtune {
namespace {

class RandomSearch final : public Search {
 public:
  RandomSearch(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed)
      : order_(space.size()), told_(space.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, std::mt19937_64(seed));
    std::ranges::stable_partition(order_,
                                  [&](std::size_t i) { return std::ranges::count(starts, space[i].config) > 0; });
  }

  std::optional<std::size_t> next() override {
    while (position_ < order_.size() && told_[order_[position_]]) ++position_;
    if (position_ == order_.size()) return std::nullopt;
    return order_[position_];
  }

  void tell(std::size_t index, std::optional<double> /*seconds*/) override { told_[index] = true; }

  double share_done() const override { return static_cast<double>(position_ + 1) / static_cast<double>(order_.size()); }

 private:
  std::vector<std::size_t> order_;
  std::vector<bool> told_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Search> random_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed) {
  return std::make_unique<RandomSearch>(space, starts, seed);
}

}  // namespace teamtune
