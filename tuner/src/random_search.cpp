#include <algorithm>
#include <numeric>
#include <random>
#include <teamtune/search.hpp>

namespace teamtune {
namespace {

class RandomSearch final : public Search {
 public:
  RandomSearch(std::size_t size, std::uint64_t seed) : order_(size), told_(size) {
    std::iota(order_.begin(), order_.end(), 0);
    if (size > 1) std::shuffle(order_.begin() + 1, order_.end(), std::mt19937_64(seed));
  }

  std::optional<std::size_t> next() override {
    while (position_ < order_.size() && told_[order_[position_]]) ++position_;
    if (position_ == order_.size()) return std::nullopt;
    return order_[position_];
  }

  void tell(std::size_t index, std::optional<double> /*seconds*/) override { told_[index] = true; }

 private:
  std::vector<std::size_t> order_;
  std::vector<bool> told_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Search> random_search(const Space& space, std::uint64_t seed) {
  return std::make_unique<RandomSearch>(space.size(), seed);
}

}  // namespace teamtune
