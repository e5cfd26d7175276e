#include "measure/glances.hpp"

#include <algorithm>
#include <cmath>

#include "measure/interference.hpp"

namespace teamtune {
namespace {

// The first configs of a search are seldom its best, so a time that is this far off will do for them.
constexpr std::size_t early_configs = 16;
constexpr double rough_share = 0.03;

double fence_allowance(double seconds) { return needs_a_batch(seconds) ? lone_launch_seconds : 0; }

}  // namespace

bool Glances::settle(const Settings& config, double first, double best, const Effort& effort) {
  // Another word may mean other code, whose first launch no other config speaks for.
  if (!are_allowed_ || repeated_ < 2 || has_new_word(config)) return false;
  const bool is_beaten = first > (effort.beaten_factor * best) + error_ + fence_allowance(best);
  if (!is_beaten && !is_early_for(first)) return false;
  glances_.push_back({.config = config, .seconds = first, .error = error_});
  return true;
}

void Glances::learn(const Settings& config, double first, double second) {
  if (repeated_++ > 0) error_ = std::max(error_, std::abs(first - second));
  for (const auto& [axis, value] : config) {
    if (!value.is_number()) words_.emplace(axis, value.text());
  }
}

bool Glances::is_early_for(double seconds) const {
  return is_early() && error_ + fence_allowance(seconds) < rough_share * seconds;
}

bool Glances::is_one_batch_enough(double batched, double alone) const {
  return is_early() && batched < (1 + rough_share) * alone;
}

bool Glances::stands_alone(double seconds) const { return are_allowed_ && !needs_a_batch(seconds); }

std::vector<Settings> Glances::in_doubt(double best) const {
  std::vector<Settings> configs;
  for (const Glance& glance : glances_) {
    if (error_ - glance.error > rough_share * best && glance.seconds - error_ < best) configs.push_back(glance.config);
  }
  return configs;
}

bool Glances::is_early() const { return are_allowed_ && repeated_ + glances_.size() < early_configs; }

bool Glances::has_new_word(const Settings& config) const {
  return std::ranges::any_of(config, [&](const auto& setting) {
    return !setting.second.is_number() && !words_.contains({setting.first, setting.second.text()});
  });
}

}  // namespace teamtune
