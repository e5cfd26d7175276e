#include "search/prior.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_map>

#include "measure/interference.hpp"

namespace teamtune::detail {
namespace {

// What the kind's expectations add to the slowness, a unit of each, and how sure that is.
constexpr double per_handicap = 0.6;
constexpr double per_handicap_deviation = 0.2;
constexpr double per_doubt = 0.05;
constexpr double per_doubt_deviation = 0.05;
constexpr double per_departure = 0.12;
constexpr double per_departure_deviation = 0.1;
constexpr double per_drawback = 1.2;
constexpr double per_drawback_deviation = 0.6;

// Each precedent that is modelled costs as much as so many picks.
constexpr std::size_t most_modelled = 4;
constexpr std::size_t most_lent_times = 40;
// How far the slowness is expected to follow theirs in place of the kind's expectations, and how sure that is.
constexpr double trust = 0.3;
constexpr double trust_deviation = 0.3;
// A finalist that is this far behind the winner gets 1/e of a vote.
constexpr double close_share = 0.03;
// The slowness of what a precedent never measured is at least this, since it did not look like a winner there.
constexpr double least_unseen = 0.05;
// No slowness is greater.
constexpr double most_slowness = 2.5;

using Positions = std::unordered_map<std::string, std::size_t>;

// The log of each time over the least, for the configs that are on offer here, the fastest first.
using LentTimes = std::vector<std::pair<double, std::size_t>>;

LentTimes lent_times(std::span<const Measurement> measurements, const Positions& positions) {
  LentTimes times;
  for (const Measurement& measurement : measurements) {
    if (measurement.status != Status::ok || is_withheld(measurement.facts)) continue;
    if (const auto found = positions.find(measurement.config.key()); found != positions.end())
      times.emplace_back(std::log(std::max(1e-12, quiet_time(measurement.seconds))), found->second);
  }
  std::ranges::sort(times);
  const double least = times.empty() ? 0 : times.front().first;
  for (auto& time : times) time.first -= least;
  return times;
}

// The finalist that has won or come close most often, where each precedent counts by its likeness.
std::optional<std::size_t> frequent_winner(const std::vector<Precedent>& precedents, const Positions& positions) {
  std::map<std::size_t, double> votes;
  for (const auto& [record, likeness] : precedents) {
    for (const auto& [log_ratio, config] : lent_times(record->confirmation, positions))
      votes[config] += likeness * std::exp(-log_ratio / close_share);
  }
  const auto top = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return top == votes.end() ? std::nullopt : std::optional(top->first);
}

// A precedent's slowness at every config here: as it was measured, or else as a model of its times has it.
std::vector<float> shape_of(const LentTimes& times, const Features& features, const std::vector<Trend>& trends) {
  GaussianProcess model(features, trends);
  std::vector<double> values;
  const std::size_t count = std::min(times.size(), most_lent_times);
  for (std::size_t i = 0; i < count && times.size() < features.handicap.size(); ++i) {
    const auto& [log_ratio, config] = times[i * times.size() / count];
    model.add(config);
    values.push_back(slowness(log_ratio));
  }
  std::vector<float> shape = values.empty() ? std::vector<float>(times.size()) : model.predict(values).mean;
  // What was never measured there did not look like a winner.
  for (float& value : shape) value = std::max(value, static_cast<float>(least_unseen));
  for (const auto& [log_ratio, config] : times) shape[config] = static_cast<float>(slowness(log_ratio));
  return shape;
}

std::vector<Trend> expected_trends(std::span<const Candidate* const> configs, const Features& features) {
  std::vector<float> handicaps;
  std::vector<float> drawbacks;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    handicaps.push_back(static_cast<float>(slowness(features.handicap[i])));
    drawbacks.push_back(static_cast<float>(std::max(0, -configs[i]->outlook)));
  }
  return {{.shape = handicaps, .factor = per_handicap, .deviation = per_handicap_deviation},
          {.shape = features.doubt, .factor = per_doubt, .deviation = per_doubt_deviation},
          {.shape = features.departures, .factor = per_departure, .deviation = per_departure_deviation},
          {.shape = drawbacks, .factor = per_drawback, .deviation = per_drawback_deviation}};
}

// Each precedent is a trend of its own, so that the times here show which of them to follow.
void add_lent_trends(std::vector<Trend>& trends, const std::vector<Precedent>& precedents, const Positions& positions,
                     const Features& features) {
  constexpr std::size_t fewest_times = 4;
  std::vector<Trend> lent;
  double all = 0;
  for (const auto& [record, likeness] : precedents) {
    if (lent.size() == most_modelled) break;
    const LentTimes times = lent_times(record->measurements(), positions);
    if (times.size() < fewest_times) continue;
    lent.push_back({.shape = shape_of(times, features, trends), .factor = likeness, .deviation = 0});
    all += likeness;
  }
  if (all == 0) return;
  for (Trend& trend : trends) trend.factor *= 1 - trust;
  for (Trend& trend : lent) {
    const double share = trend.factor / all;
    trends.push_back(
        {.shape = std::move(trend.shape), .factor = trust * share, .deviation = trust_deviation * std::sqrt(share)});
  }
}

}  // namespace

double slowness(double log_ratio) { return -most_slowness * std::expm1(-log_ratio / most_slowness); }

Prior prior_for(std::span<const Candidate* const> configs, const Features& features,
                const std::vector<Precedent>& precedents) {
  Prior prior{.starts = {}, .trends = expected_trends(configs, features)};
  if (!precedents.empty()) {
    Positions positions;
    for (std::size_t i = 0; i < configs.size(); ++i) positions.emplace(configs[i]->config.key(), i);
    if (const auto winner = frequent_winner(precedents, positions)) prior.starts.push_back(*winner);
    add_lent_trends(prior.trends, precedents, positions, features);
  }
  for (std::size_t i = 0; i < configs.size(); ++i) {
    if (configs[i]->outlook == first_guess) prior.starts.push_back(i);
  }
  return prior;
}

}  // namespace teamtune::detail
