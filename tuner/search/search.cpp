#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "measure/speedup.hpp"

namespace teamtune {
namespace {

constexpr double patience_per_root = 3;
constexpr double least_patience = 16;
constexpr double most_patience = 150;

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

enum class Counting : std::uint8_t { from_start, from_last_gain };

// Ends after `patience` picks.
class LimitedSearch final : public Search {
 public:
  LimitedSearch(std::unique_ptr<Search> inner, double patience, Counting counting)
      : inner_(std::move(inner)), patience_(patience), counting_(counting) {}

  std::optional<std::size_t> next() override {
    const bool is_counting = counting_ == Counting::from_start || std::isfinite(best_);
    const double picks = is_counting ? told_ - improved_at_ : 0;
    if (is_counting && picks >= patience_) return std::nullopt;
    const auto index = inner_->next();
    return counting_ == Counting::from_last_gain && picks >= least_patience && !inner_->has_hope() ? std::nullopt
                                                                                                   : index;
  }

  void tell(std::size_t index, std::optional<double> seconds) override {
    inner_->tell(index, seconds);
    ++told_;
    note(seconds);
  }

  void revise(std::size_t index, std::optional<double> seconds) override {
    inner_->revise(index, seconds);
    note(seconds);
  }

  double share_done() const override {
    return std::clamp(told_ / (improved_at_ + patience_), inner_->share_done(), 1.0);
  }

 private:
  void note(std::optional<double> seconds) {
    if (counting_ == Counting::from_start || !seconds || *seconds * (1 + tie_margin) >= best_) return;
    best_ = *seconds;
    improved_at_ = told_;
  }

  std::unique_ptr<Search> inner_;
  double patience_;
  Counting counting_;
  double told_ = 0;
  double improved_at_ = 0;
  double best_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::unique_ptr<Search> random_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed) {
  return std::make_unique<RandomSearch>(space, starts, seed);
}

std::unique_ptr<Search> challenge(const Space& space, const TableRow& entry, std::size_t challengers,
                                  std::uint64_t seed, const Roles& roles) {
  std::vector<Settings> starts{space.front().config, entry.best};
  const auto known = std::ranges::count_if(space, [&](const Candidate& candidate) {
    return candidate.skip_reason.empty() && std::ranges::count(starts, candidate.config) > 0;
  });
  starts.insert(starts.end(), entry.ties.begin(), entry.ties.end());
  return std::make_unique<LimitedSearch>(guided_search(space, starts, seed, roles),
                                         static_cast<double>(known + challengers), Counting::from_start);
}

std::unique_ptr<Search> until_stalled(std::unique_ptr<Search> search, const Space& space) {
  const auto legal = static_cast<double>(std::ranges::count(space, "", &Candidate::skip_reason));
  return std::make_unique<LimitedSearch>(
      std::move(search), std::clamp(patience_per_root * std::sqrt(legal), least_patience, most_patience),
      Counting::from_last_gain);
}

}  // namespace teamtune
