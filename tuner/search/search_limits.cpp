#include <algorithm>
#include <cmath>
#include <limits>

#include "measure/verdict.hpp"
#include "search/search.hpp"

namespace teamtune {
namespace {

class UntilStalled final : public Search {
 public:
  UntilStalled(std::unique_ptr<Search> inner, double patience) : inner_(std::move(inner)), patience_(patience) {}

  std::optional<std::size_t> next() override {
    return told_ - improved_at_ >= patience_ && std::isfinite(best_) ? std::nullopt : inner_->next();
  }

  void tell(std::size_t index, std::optional<double> seconds) override {
    inner_->tell(index, seconds);
    ++told_;
    if (seconds && *seconds * (1 + tie_margin) < best_) {
      best_ = *seconds;
      improved_at_ = told_;
    }
  }

  double share_done() const override {
    return std::clamp(told_ / (improved_at_ + patience_), inner_->share_done(), 1.0);
  }

 private:
  std::unique_ptr<Search> inner_;
  double patience_;
  double told_ = 0;
  double improved_at_ = 0;
  double best_ = std::numeric_limits<double>::infinity();
};

class FirstPicks final : public Search {
 public:
  FirstPicks(std::unique_ptr<Search> inner, std::size_t count) : inner_(std::move(inner)), count_(count) {}

  std::optional<std::size_t> next() override { return told_ < count_ ? inner_->next() : std::nullopt; }

  void tell(std::size_t index, std::optional<double> seconds) override {
    inner_->tell(index, seconds);
    ++told_;
  }

  double share_done() const override { return static_cast<double>(told_) / static_cast<double>(count_); }

 private:
  std::unique_ptr<Search> inner_;
  std::size_t count_;
  std::size_t told_ = 0;
};

}  // namespace

std::unique_ptr<Search> first_picks(std::unique_ptr<Search> search, std::size_t count) {
  return std::make_unique<FirstPicks>(std::move(search), count);
}

std::unique_ptr<Search> until_stalled(std::unique_ptr<Search> search, const Space& space) {
  const auto legal = static_cast<double>(std::ranges::count(space, "", &Candidate::skip_reason));
  return std::make_unique<UntilStalled>(std::move(search), std::clamp(3 * std::sqrt(legal), 16.0, 150.0));
}

}  // namespace teamtune
