#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "search/gaussian_process.hpp"
#include "search/search.hpp"

namespace teamtune {
namespace {

// Picks before the model has a say, each the best of so many random draws.
constexpr std::size_t opening_picks = 3;
constexpr int opening_draws = 32;
// The log of how much more a pick is worth if it has a word that none had before. Another form of a kernel may be many
// changes away, and owes nothing to the times of this one.
constexpr double new_word_worth = 3;
// From this pick on, such a word is tried whatever the model expects of it.
constexpr std::size_t words_due = 16;
// Every so many picks stay one change away from the best, where a rugged space hides what no model sees.
constexpr std::size_t local_every = 3;
// Bounds the model's memory and its time a pick. Later times still count towards the best.
constexpr std::size_t max_modelled = 300;

// What the best of a normal variable and zero is worth, for unit deviation and mean z.
double expected_improvement(double z) {
  return (z * std::erfc(-z / std::numbers::sqrt2) / 2) +
         (std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

// Picks the config with the most expected improvement for the time that it is expected to take.
class GuidedSearch final : public Search {
 public:
  GuidedSearch(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed, const Roles& roles)
      : position_(space.size()),
        features_(describe(space, roles)),
        model_(features_),
        tried_(legal_.size()),
        random_(seed) {
    for (const detail::Feature& axis : std::span(features_.all).first(features_.axes)) {
      std::vector<bool>& is_word = is_new_word_.emplace_back();
      for (const float place : axis.place) is_word.push_back(place == detail::Feature::word);
    }
    for (const Settings& start : starts) {
      const auto found = std::ranges::find(space, start, &Candidate::config);
      if (found != space.end() && found->skip_reason.empty()) starts_.push_back(position_[found - space.begin()]);
    }
  }

  std::optional<std::size_t> next() override {
    if (told_ == legal_.size()) return std::nullopt;
    for (const std::size_t start : starts_) {
      if (!tried_[start]) return legal_[start];
    }
    return legal_[told_ < opening_picks || !best_ ? pick_at_random() : pick_by_model()];
  }

  void tell(std::size_t index, std::optional<double> seconds) override {
    const std::size_t config = position_[index];
    tried_[config] = true;
    for (std::size_t f = 0; f < features_.axes; ++f) is_new_word_[f][features_.all[f].level[config]] = false;
    ++told_;
    const double log_seconds = seconds ? std::log(std::max(*seconds, 1e-12)) : std::numeric_limits<double>::quiet_NaN();
    if (seconds && (!best_ || log_seconds < best_log_)) {
      best_ = config;
      best_log_ = log_seconds;
    }
    if (model_.size() == max_modelled) return;
    model_.add(config);
    logs_.push_back(log_seconds);
    handicaps_.push_back(features_.handicap[config]);
    if (best_ && model_.size() >= next_fit_) {
      model_.fit(slownesses());
      next_fit_ = model_.size() * 3 / 2;
    }
  }

  double share_done() const override { return static_cast<double>(told_) / static_cast<double>(legal_.size()); }

 private:
  detail::Features describe(const Space& space, const Roles& roles) {
    std::vector<const Candidate*> configs;
    for (std::size_t i = 0; i < space.size(); ++i) {
      if (!space[i].skip_reason.empty()) continue;
      position_[i] = legal_.size();
      legal_.push_back(i);
      configs.push_back(&space[i]);
    }
    return detail::describe_configs(configs, roles);
  }

  // The log of each time over the best. A failure counts as the upper quartile: bad, but no cliff.
  std::vector<double> log_ratios() const {
    std::vector<double> known;
    std::ranges::copy_if(logs_, std::back_inserter(known), [](double value) { return !std::isnan(value); });
    std::ranges::sort(known);
    std::vector<double> ratios = logs_;
    for (double& value : ratios)
      value = (std::isnan(value) ? (known.empty() ? best_log_ + 1 : known[known.size() * 3 / 4]) : value) - best_log_;
    return ratios;
  }

  // The same, squeezed at the slow end: how hopeless a hopeless config is says little about the good ones.
  std::vector<double> slownesses() const {
    std::vector<double> values = log_ratios();
    for (double& value : values) value = -2 * std::expm1(-value / 2);
    return values;
  }

  int new_words(std::size_t config) const {
    int count = 0;
    for (std::size_t f = 0; f < features_.axes; ++f) count += is_new_word_[f][features_.all[f].level[config]] ? 1 : 0;
    return count;
  }

  // Of some draws, the one that looks soundest and is least like those so far.
  std::size_t pick_at_random() {
    const auto appeal = [&](std::size_t config) {
      return model_.variance()[config] + (new_words(config) / 2.0) - features_.handicap[config] -
             features_.doubt[config];
    };
    std::optional<std::size_t> pick;
    for (int draws = 0; draws < opening_draws;) {
      const std::size_t config = random_() % legal_.size();
      if (tried_[config]) continue;
      if (!pick || appeal(config) > appeal(*pick)) pick = config;
      ++draws;
    }
    return pick.value_or(0);
  }

  bool is_next_to(std::size_t config, std::size_t other) const {
    const auto differs = [&](const detail::Feature& axis) { return axis.level[config] != axis.level[other]; };
    return std::ranges::count_if(std::span(features_.all).first(features_.axes), differs) <= 1;
  }

  std::size_t pick_by_model() {
    const auto slowness = model_.predict(slownesses());
    std::vector<double> unexpected = log_ratios();
    for (std::size_t i = 0; i < unexpected.size(); ++i) unexpected[i] -= handicaps_[i];
    const auto cost = model_.predict(unexpected);

    const bool local = told_ % local_every == 0;
    std::pair<bool, double> top{false, -1};
    std::size_t pick = 0;
    // Starting anywhere breaks ties at random.
    for (std::size_t n = 0, first = random_() % legal_.size(); n < legal_.size(); ++n) {
      const std::size_t config = (first + n) % legal_.size();
      if (tried_[config]) continue;
      const bool has_new_word = new_words(config) > 0;
      const bool preferred = local ? is_next_to(config, best_.value_or(0)) : told_ >= words_due && has_new_word;
      if (top.first && !preferred) continue;
      const double spread = std::sqrt(model_.variance()[config] + 1e-4);
      const double deviation = slowness.scale * spread;
      const double log_cost =
          std::max(0.0, cost.mean[config] + features_.handicap[config] + (std::pow(cost.scale * spread, 2) / 2));
      // A handicap makes a config both dearer to try and less likely to win.
      const double log_odds =
          (has_new_word ? new_word_worth : 0) - features_.handicap[config] - features_.doubt[config];
      const double worth =
          deviation * expected_improvement(-slowness.mean[config] / deviation) * std::exp(log_odds - log_cost);
      if (const std::pair score{preferred, worth}; score > top) {
        top = score;
        pick = config;
      }
    }
    return pick;
  }

  // The model knows only the legal configs, and numbers them by their place in `legal_`.
  std::vector<std::size_t> legal_;
  std::vector<std::size_t> position_;
  detail::Features features_;
  detail::GaussianProcess model_;
  std::vector<bool> tried_;
  /// For each axis and each of its values.
  std::vector<std::vector<bool>> is_new_word_;
  std::mt19937_64 random_;
  std::vector<std::size_t> starts_;

  std::size_t told_ = 0;
  std::size_t next_fit_ = 8;
  /// For each config in the model; NaN for one that failed.
  std::vector<double> logs_;
  std::vector<double> handicaps_;
  std::optional<std::size_t> best_;
  double best_log_ = 0;
};

}  // namespace

std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed,
                                      const Roles& roles) {
  return std::make_unique<GuidedSearch>(space, starts, seed, roles);
}

}  // namespace teamtune
