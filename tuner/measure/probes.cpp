#include "measure/probes.hpp"

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

// The first configs of a search are seldom its best, so a time that is this far off will do for them.
constexpr std::size_t early_configs = 16;
constexpr double rough_share = 0.03;

}  // namespace

bool Probes::settle(const Settings& config, double first, double best, const Effort& effort) {
  // Another word may mean other code, whose first launch no other config speaks for.
  if (!are_allowed_ || repeated_ < 2 || has_new_word(config)) return false;
  const bool is_beaten = first > (effort.beaten_factor * best) + error_ + fence_seconds(best);
  if (!is_beaten && !is_early_for(first)) return false;
  probes_.push_back({.config = config, .seconds = first, .error = error_});
  return true;
}

void Probes::learn(const Settings& config, double first, double second) {
  if (repeated_++ > 0) error_ = std::max(error_, std::abs(first - second));
  for (const auto& [axis, value] : config) {
    if (!value.is_number()) words_.emplace(axis, value.text());
  }
}

bool Probes::is_early_for(double seconds) const {
  return is_early() && error_ + fence_seconds(seconds) < rough_share * seconds;
}

bool Probes::is_one_batch_enough(double batched, double alone) const {
  return is_early() && batched < (1 + rough_share) * alone;
}

bool Probes::stands_alone(double seconds) const { return are_allowed_ && !needs_a_batch(seconds); }

std::vector<Settings> Probes::in_doubt(double best) const {
  std::vector<Settings> configs;
  for (const Probe& probe : probes_) {
    if (error_ - probe.error > rough_share * best && probe.seconds - error_ < best) configs.push_back(probe.config);
  }
  return configs;
}

bool Probes::is_early() const { return are_allowed_ && repeated_ + probes_.size() < early_configs; }

bool Probes::has_new_word(const Settings& config) const {
  return std::ranges::any_of(config, [&](const auto& setting) {
    return !setting.second.is_number() && !words_.contains({setting.first, setting.second.text()});
  });
}

}  // namespace teamtune
