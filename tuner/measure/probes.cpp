#include "measure/probes.hpp"

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

constexpr std::size_t early_configs = 20;
constexpr std::size_t lessons_needed = 2;
// A time that is this far off will do to choose the finalists.
constexpr double rough_share = 0.02;
// A config that is further behind the best is of no use as a finalist.
constexpr double close_factor = 1.05;
// A batch lasts so many times the clock's error.
constexpr double errors_per_batch = 100;
// The most that an exact clock's noise makes of a lone launch, in its errors.
constexpr double noise_in_errors = 3;

}  // namespace

bool Probes::settle(const Settings& config, double first, double best) {
  if (!effort_.may_probe) return false;
  if (repeated_ && repeated_->config == config) {
    if (!is_beaten(first, error_, best)) return false;
    learn(config, first, first, best);
    return true;
  }
  if (may_be_loading(first, best)) return false;
  // Another word may mean other code, whose first launch no other config speaks for.
  const bool is_believed = lessons_ >= lessons_needed && is_clear(first, best) && !has_new_word(config);
  const bool will_do_for_now = is_early() && first > 2 * std::max(lone_error_, error_) && error_ < best / 2;
  if (!is_believed && !will_do_for_now) return false;
  remember(config, first, std::isinf(best));
  return true;
}

void Probes::remember(const Settings& config, double first, bool is_baseline) {
  ++configs_;
  probes_.insert(std::ranges::upper_bound(probes_, first, {}, &Probe::seconds),
                 {.config = config, .seconds = first, .is_baseline = is_baseline});
}

void Probes::learn(const Settings& config, double first, double later, double best) {
  if (!effort_.may_probe) return;
  for (const auto& [axis, value] : config) {
    if (!value.is_number()) words_.emplace(axis, value.text());
  }
  // Such a launch is never believed, so it says nothing of those that are.
  const auto gap_to = [&](double launch) { return may_be_loading(launch, best) ? 0 : std::abs(launch - later); };
  double gap = gap_to(first);
  const auto earlier = std::exchange(repeated_, std::nullopt);
  if (earlier && earlier->config == config) {
    if (earlier->is_baseline) return;
    gap = std::max(gap, gap_to(earlier->seconds));
  } else if (configs_++ == 0) {
    return;
  }
  // A small share of a slow config's time is noise, of which a fast config has less.
  constexpr double noise_share = 0.1;
  error_ = std::max(error_, gap < noise_share * later ? gap * std::min(1.0, best / later) : gap);
  ++lessons_;
}

bool Probes::are_two_enough(double first, double second, double best) const {
  if (!effort_.may_probe) return false;
  if (has_exact_clock() && is_beaten(std::min(first, second), 0, best)) return true;
  const bool agree = std::abs(first - second) < rough_share * second;
  return agree && (!needs_a_batch(second) || is_beaten(second, 0, best));
}

bool Probes::is_one_batch_enough(double batched, double alone) const {
  const bool is_exact = has_exact_clock();
  return effort_.may_probe && (is_exact || is_early()) &&
         batched < ((1 + rough_share) * alone) + (is_exact ? 2 * lone_error_ : 0);
}

std::int64_t Probes::batch(double seconds) const {
  if (!effort_.may_probe) return batch_for(seconds, effort_.sample_seconds);
  return needs_a_batch(seconds) ? batch_for(seconds, std::min(effort_.sample_seconds, errors_per_batch * lone_error_))
                                : 1;
}

std::optional<Settings> Probes::take_doubtful(double best, bool has_time) {
  const double hopeless = hopeless_seconds(best, lone_error_);
  for (auto probe = probes_.begin(); probe != probes_.end(); ++probe) {
    if (probe->seconds > hopeless + effort_.first_launch_seconds && !(is_over_ && probe->is_baseline)) continue;
    probe->may_have_new_word = probe->may_have_new_word && has_new_word(probe->config);
    const bool is_untaught = lessons_ < lessons_needed;
    const bool may_have_loaded = probe->is_baseline || (probe->may_have_new_word && (is_untaught || !is_early()));
    // Early on, only a time that may be all loading is worth a launch, since it would mislead the search.
    const bool is_doubtful = is_early() ? may_have_loaded && probe->seconds > hopeless && !has_exact_clock()
                                        : may_have_loaded || is_untaught || !is_clear(probe->seconds, best);
    if (!is_doubtful || !(has_time || probe->is_baseline)) continue;
    repeated_ = std::move(*probe);
    probes_.erase(probe);
    return repeated_->config;
  }
  return std::nullopt;
}

void Probes::end_search() { is_over_ = true; }

bool Probes::is_early() const { return !is_over_ && configs_ < early_configs; }

// Most of the host's error is the same for every launch, so it spoils a ranking less than its size suggests.
bool Probes::needs_a_batch(double seconds) const {
  return seconds < std::min(2 * lone_launch_seconds, lone_error_ / rough_share);
}

bool Probes::is_beaten(double seconds, double error, double best) const {
  return seconds > (close_factor * best) + std::max(error, needs_a_batch(best) ? lone_error_ : 0);
}

// On a GPU, about one first launch in ten waits for its code, for up to a millisecond.
bool Probes::may_be_loading(double first, double best) const {
  return has_exact_clock() && first > hopeless_seconds(best, lone_error_);
}

bool Probes::is_clear(double first, double best) const {
  if (is_over_ && may_be_loading(first, best)) return false;
  // While the search goes on, only a new leader is worth more launches. The others may yet be left far behind.
  if (!is_over_ && has_exact_clock() && first > best + std::max(0.0, error_ - (noise_in_errors * lone_error_)))
    return true;
  // A leader is always launched again, so that there is more to learn from.
  return is_beaten(first, error_, best) || (first > best && !needs_a_batch(first) && error_ < rough_share * first);
}

bool Probes::has_new_word(const Settings& config) const {
  return std::ranges::any_of(config, [&](const auto& setting) {
    return !setting.second.is_number() && !words_.contains({setting.first, setting.second.text()});
  });
}

}  // namespace teamtune
