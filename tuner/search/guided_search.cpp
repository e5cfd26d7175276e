#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "search/gaussian_process.hpp"
#include "search/prior.hpp"
#include "search/search.hpp"

namespace teamtune {
namespace {

// These are logs of how much more a pick is worth. A word that no pick had before may be another form of the kernel,
// which owes nothing to the times of this one. From `words_due` picks on, it is tried whatever the model expects.
constexpr float new_word_worth = 2.75F;
constexpr float due_word_worth = 30;
constexpr std::size_t words_due = 16;
// Every so many picks favour what is one change from the best, where a rugged space hides what no model sees.
constexpr std::size_t local_every = 3;
constexpr float local_worth = 4;
// What each change from the best costs, and each drawback or unit of handicap.
constexpr float per_change = 0.2F;
constexpr float odds_per_drawback = 0.6F;
// How far, and how fast, the model's deviations are stretched while nothing better turns up.
constexpr float most_boldness = 1.5F;
constexpr float picks_per_boldness = 30;
// The most that the seed adds.
constexpr float most_luck = 0.2F;
// Below this, even the best pick is not worth its time.
constexpr float least_worth = -11;
// The trends are of the slowness, which understates the log of a slow config's time.
constexpr double cost_weight = 1.5;

constexpr std::size_t first_fit = 8;
// Bounds the model's memory and its time a pick. Later times still count towards the best.
constexpr std::size_t max_modelled = 300;
// A fit costs the cube of this.
constexpr std::size_t max_fitted = 64;

// The log of what the best of a normal variable and zero is worth, for unit deviation and mean z. Every pick asks this
// of every config, so it comes from a table.
float log_expected_improvement(float z) {
  constexpr int reach = 8;
  constexpr int per_unit = 8;
  static const auto table = [] {
    std::array<float, (2 * reach * per_unit) + 1> logs{};
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const double at = (static_cast<double>(i) / per_unit) - reach;
      logs.at(i) =
          static_cast<float>(std::log((at * std::erfc(-at / std::numbers::sqrt2) / 2) +
                                      (std::exp(-at * at / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2)));
    }
    return logs;
  }();
  const float place = (z + reach) * per_unit;
  const auto below = static_cast<std::size_t>(std::clamp(place, 0.0F, static_cast<float>(table.size() - 2)));
  return table[below] + ((place - static_cast<float>(below)) * (table[below + 1] - table[below]));
}

// Picks the config with the most expected improvement for the time that it is expected to take.
class GuidedSearch final : public Search {
 public:
  GuidedSearch(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed, const Roles& roles,
               const std::vector<Precedent>& precedents)
      : position_(space.size()),
        features_(detail::describe_configs(list_legal(space), roles)),
        prior_(detail::prior_for(configs_, features_, precedents)),
        model_(features_, std::move(prior_.trends)),
        tried_(legal_.size()),
        new_words_(legal_.size()),
        changes_(legal_.size()) {
    for (const detail::Feature& axis : axes()) {
      std::vector<bool>& is_new = is_new_word_.emplace_back();
      for (const int rank : axis.rank) is_new.push_back(rank == detail::Feature::word);
      for (std::size_t config = 0; config < legal_.size(); ++config)
        new_words_[config] += is_new[axis.level[config]] ? 1 : 0;
    }
    for (const Settings& start : starts) {
      const auto found = std::ranges::find(space, start, &Candidate::config);
      if (found != space.end() && found->skip_reason.empty()) starts_.push_back(position_[found - space.begin()]);
    }
    starts_.insert(starts_.end(), prior_.starts.begin(), prior_.starts.end());
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<float> luck(0, most_luck);
    for (std::size_t config = 0; config < legal_.size(); ++config) {
      const auto drawbacks = static_cast<float>(std::max(0, -configs_[config]->outlook));
      log_odds_.push_back(luck(random) - (odds_per_drawback * (features_.handicap[config] + drawbacks)));
    }
    configs_.clear();
  }

  std::optional<std::size_t> next() override {
    if (told_ == legal_.size()) return std::nullopt;
    for (const std::size_t start : starts_) {
      if (!tried_[start]) return legal_[start];
    }
    if (!pick_) pick_ = best_ ? pick_by_model() : pick_unlike_others();
    return legal_[*pick_];
  }

  void tell(std::size_t index, std::optional<double> seconds) override {
    const std::size_t config = position_[index];
    tried_[config] = true;
    ++told_;
    forget_words_of(config);
    times_.push_back({.config = config, .log = log_of(seconds)});
    find_best();
    if (model_.size() == max_modelled) return;
    model_.add(config);
    if (best_ && model_.size() >= next_fit_ && model_.size() <= max_fitted) {
      model_.fit(slownesses(log_ratios()));
      next_fit_ = model_.size() * 3 / 2;
    }
  }

  void revise(std::size_t index, std::optional<double> seconds) override {
    const auto told = std::ranges::find(times_, index, [&](const Time& time) { return legal_[time.config]; });
    if (told == times_.end()) return;
    told->log = log_of(seconds);
    find_best();
  }

  double share_done() const override { return static_cast<double>(told_) / static_cast<double>(legal_.size()); }
  bool has_hope() const override { return has_hope_; }

 private:
  struct Time {
    std::size_t config;
    /// Infinite for a config that failed.
    double log;
  };

  static double log_of(std::optional<double> seconds) {
    return seconds ? std::log(std::max(*seconds, 1e-12)) : HUGE_VAL;
  }

  const std::vector<const Candidate*>& list_legal(const Space& space) {
    for (std::size_t i = 0; i < space.size(); ++i) {
      if (!space[i].skip_reason.empty()) continue;
      position_[i] = legal_.size();
      legal_.push_back(i);
      configs_.push_back(&space[i]);
    }
    return configs_;
  }

  std::span<const detail::Feature> axes() const { return std::span(features_.all).first(features_.axes); }

  void forget_words_of(std::size_t config) {
    for (std::size_t f = 0; f < features_.axes; ++f) {
      const std::vector<std::uint16_t>& levels = features_.all[f].level;
      if (!is_new_word_[f][levels[config]]) continue;
      is_new_word_[f][levels[config]] = false;
      for (std::size_t other = 0; other < levels.size(); ++other)
        new_words_[other] -= levels[other] == levels[config] ? 1 : 0;
    }
  }

  void find_best() {
    pick_.reset();
    const Time least = std::ranges::min(times_, {}, &Time::log);
    best_log_ = least.log;
    if (std::isinf(least.log)) best_.reset();
    if (std::isinf(least.log) || best_ == least.config) return;
    best_ = least.config;
    best_since_ = told_;
    has_hope_ = true;
    std::ranges::fill(changes_, 0);
    for (const detail::Feature& axis : axes()) {
      for (std::size_t config = 0; config < changes_.size(); ++config)
        changes_[config] += axis.level[config] != axis.level[least.config] ? 1 : 0;
    }
  }

  // The log of each modelled time over the best. A failure counts as the upper quartile: bad, but no cliff.
  std::vector<double> log_ratios() const {
    std::vector<double> ratios;
    for (const Time& time : std::span(times_).first(model_.size())) ratios.push_back(time.log - best_log_);
    std::vector<double> known = ratios;
    if (std::erase(known, HUGE_VAL) == 0) return ratios;
    std::ranges::sort(known);
    std::ranges::replace(ratios, HUGE_VAL, known.empty() ? 1 : known[known.size() * 3 / 4]);
    return ratios;
  }

  static std::vector<double> slownesses(std::vector<double> log_ratios) {
    for (double& value : log_ratios) value = detail::slowness(value);
    return log_ratios;
  }

  // While nothing has run, there are no times to go by.
  std::size_t pick_unlike_others() const {
    std::pair<float, std::size_t> top{-std::numeric_limits<float>::infinity(), 0};
    for (std::size_t config = 0; config < legal_.size(); ++config) {
      const float appeal =
          std::min(1.0F, model_.variance()[config]) + (new_words_[config] > 0 ? 0.5F : 0) + log_odds_[config];
      if (!tried_[config]) top = std::max(top, {appeal, config});
    }
    return top.second;
  }

  std::size_t pick_by_model() {
    const std::vector<double> ratios = log_ratios();
    const auto slowness = model_.predict(slownesses(ratios));
    const auto cost = model_.predict(ratios, cost_weight);
    const bool is_local = told_ % local_every == 0;
    const float word_worth = told_ >= words_due && !is_local ? due_word_worth : new_word_worth;
    const float near_worth = is_local ? local_worth : 0;
    // The longer the best has stood, the likelier it is that a better one lies where the model does not expect it.
    const float boldness = std::min(most_boldness, 1 + (static_cast<float>(told_ - best_since_) / picks_per_boldness));
    const float change_cost = per_change / (boldness * boldness);
    const float scale = boldness * static_cast<float>(slowness.scale);
    // The mean of a log-normal cost lies above its median.
    const auto risk = static_cast<float>(cost.scale * cost.scale / 2);

    std::pair<float, std::size_t> top{-std::numeric_limits<float>::infinity(), 0};
    for (std::size_t config = 0; config < legal_.size(); ++config) {
      if (tried_[config]) continue;
      const float variance = model_.variance()[config] + 1e-4F;
      const float deviation = scale * std::sqrt(variance);
      const float log_cost = std::max(0.0F, cost.mean[config] + (risk * variance));
      const float worth = log_expected_improvement(-slowness.mean[config] / deviation) - log_cost + log_odds_[config] +
                          (new_words_[config] > 0 ? word_worth : 0) + (changes_[config] <= 1 ? near_worth : 0) -
                          (change_cost * static_cast<float>(changes_[config]));
      // The logarithm is the dearest part, and is less than this.
      if (worth + deviation - 1 > top.first) top = std::max(top, {worth + std::log(deviation), config});
    }
    if (is_local) has_hope_ = top.first > least_worth || std::ranges::max(new_words_) > 0;
    return top.second;
  }

  // The model knows only the legal configs, and numbers them by their place in `legal_`.
  std::vector<std::size_t> legal_;
  std::vector<std::size_t> position_;
  /// Only while the search is being made.
  std::vector<const Candidate*> configs_;
  detail::Features features_;
  detail::Prior prior_;
  detail::GaussianProcess model_;
  std::vector<std::size_t> starts_;
  /// For each axis and each of its values.
  std::vector<std::vector<bool>> is_new_word_;

  // For each config: whether it was told, its words that no told config has, and its changes from the best.
  std::vector<bool> tried_;
  std::vector<int> new_words_;
  std::vector<int> changes_;
  std::vector<float> log_odds_;

  std::size_t told_ = 0;
  std::size_t next_fit_ = first_fit;
  std::vector<Time> times_;
  std::optional<std::size_t> best_;
  double best_log_ = 0;
  std::size_t best_since_ = 0;
  std::optional<std::size_t> pick_;
  bool has_hope_ = true;
};

}  // namespace

std::unique_ptr<Search> guided_search(const Space& space, const std::vector<Settings>& starts, std::uint64_t seed,
                                      const Roles& roles, const std::vector<Precedent>& precedents) {
  return std::make_unique<GuidedSearch>(space, starts, seed, roles, precedents);
}

}  // namespace teamtune
