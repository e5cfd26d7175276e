#include "history/ramp.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace teamtune {
namespace {

// No timer is more exact than this from launch to launch, whatever a few equal times suggest.
constexpr double least_noise = 1e-3;

// Those that are farther than `distance` from the median of the `width` values around them.
std::vector<bool> far_from_neighbours(std::span<const double> values, std::size_t width, double distance) {
  std::vector<bool> is_far(values.size());
  width = std::min(width, values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto near = values.subspan(std::min(i - std::min(i, width / 2), values.size() - width), width);
    const auto count = [&](double sign) {
      return 2 * std::ranges::count_if(near, [&](double other) { return sign * (other - values[i]) > distance; });
    };
    is_far[i] = std::max(count(1), count(-1)) > std::ssize(near);
  }
  return is_far;
}

std::vector<bool> spikes_in(const std::vector<double>& values, double noise) {
  constexpr double deviations = 5;
  constexpr std::size_t rare = 10;
  const std::vector<bool> is_spike = far_from_neighbours(values, 3, deviations * noise);
  // More are a second mode, and so part of the noise.
  const std::size_t count = std::ranges::count(is_spike, true);
  return count <= std::max<std::size_t>(1, values.size() / rare) ? is_spike : std::vector<bool>(values.size());
}

// 0, 1, 2 and so on, in ever larger strides, and `most` itself.
std::vector<std::size_t> distances_up_to(std::size_t most) {
  std::vector<std::size_t> distances;
  for (std::size_t distance = 0; distance < most; distance += 1 + (distance / 8)) distances.push_back(distance);
  distances.push_back(most);
  return distances;
}

}  // namespace

Estimate Ramp::estimate() const {
  return {.centre = change,
          .standard_error = std::sqrt(std::max(variance(), least_noise * least_noise) * weight),
          .degrees_of_freedom = degrees_of_freedom};
}

double Ramp::at(std::size_t position) const {
  return level + (change * static_cast<double>(std::clamp(position, from, to) - from) / static_cast<double>(to - from));
}

double noise_of(std::span<const double> values) {
  constexpr double normal_over_median = 1.4826;
  std::vector<double> jumps(values.size() - 1);
  std::ranges::transform(values, values.subspan(1), jumps.begin(), [](double a, double b) { return std::abs(a - b); });
  return std::max(least_noise, normal_over_median * median(jumps) / std::numbers::sqrt2);
}

RampFits::RampFits(std::vector<double> values, std::vector<bool> is_disturbed)
    : values_(std::move(values)),
      is_disturbed_(std::move(is_disturbed)),
      centre_(values_.front()),
      noise_(noise_of(values_)),
      is_far_(spikes_in(values_, noise_)) {
  add_up();
}

bool RampFits::leave_out_excursions(const std::vector<Stretch>& segments) {
  constexpr std::size_t longest = 5;
  constexpr std::size_t rare = 4;
  const double distance = 8 * noise_;
  std::vector<bool> is_far = far_from_neighbours(values_, (2 * longest) + 1, distance);
  // At the end, three may be the start of a new level.
  const auto last_run = std::ranges::subrange(is_far.rbegin(), std::find(is_far.rbegin(), is_far.rend(), false));
  if (last_run.size() >= 3) std::fill(last_run.begin(), last_run.end(), false);
  for (const Stretch segment : segments) {
    const double level = median(std::span(values_).subspan(segment.begin, segment.size()));
    for (std::size_t i = segment.begin; i < segment.end; ++i)
      is_far[i] = is_far_[i] || (is_far[i] && std::abs(values_[i] - level) > distance);
  }
  if (is_far == is_far_ || rare * std::ranges::count(is_far, true) > values_.size()) return false;
  is_far_ = std::move(is_far);
  add_up();
  return true;
}

void RampFits::add_up() {
  sums_before_.assign(1, Sums{});
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const auto t = static_cast<double>(i);
    const double y = values_[i] - centre_;
    Sums next = is_far_[i] || is_disturbed_[i] ? Sums{} : Sums{1, t, t * t, y, t * y, y * y};
    std::ranges::transform(next, sums_before_.back(), next.begin(), std::plus<>());
    sums_before_.push_back(next);
  }
}

RampFits::Sums RampFits::sums(Stretch stretch) const {
  Sums sums{};
  std::ranges::transform(sums_before_[stretch.end], sums_before_[stretch.begin], sums.begin(), std::minus<>());
  return sums;
}

std::size_t RampFits::count(Stretch stretch) const {
  return static_cast<std::size_t>(sums_before_[stretch.end][0] - sums_before_[stretch.begin][0]);
}

double RampFits::mean(Stretch stretch) const {
  const auto [count, t, tt, y, ty, yy] = sums(stretch);
  return centre_ + (y / count);
}

double RampFits::squares(Stretch stretch) const {
  const auto [count, t, tt, y, ty, yy] = sums(stretch);
  return yy - (y * y / count);
}

Ramp RampFits::ramp(Stretch stretch, std::size_t from, std::size_t to) const {
  // A regression on x, which goes from 0 at `from` to 1 at `to`.
  const auto [count, all_t, all_tt, y, all_ty, yy] = sums(stretch);
  const auto [rising, t, tt, rising_y, ty, rising_yy] = sums({from + 1, to});
  const Sums after = sums({to, stretch.end});
  const auto start = static_cast<double>(from);
  const auto width = static_cast<double>(to - from);
  const double x = after[0] + ((t - (start * rising)) / width);
  const double xx = after[0] + ((tt - (2 * start * t) + (start * start * rising)) / (width * width));
  const double xy = after[3] + ((ty - (start * rising_y)) / width);
  Ramp fit{.stretch = stretch, .from = from, .to = to, .degrees_of_freedom = count - 2};
  if (count < 3 || xx - (x * x / count) < 1e-9) return fit;
  fit.weight = 1 / (xx - (x * x / count));
  fit.change = (xy - (x * y / count)) * fit.weight;
  fit.level = centre_ + ((y - (fit.change * x)) / count);
  fit.squares = std::max(0.0, squares(stretch) - fit.gain());
  return fit;
}

Ramp RampFits::best_step(Stretch stretch, Stretch cuts) const {
  const auto [count, t, tt, y, ty, yy] = sums(stretch);
  const Sums& start = sums_before_[stretch.begin];
  std::size_t best = 0;
  double most = 0;
  for (std::size_t cut = cuts.begin; cut < cuts.end; ++cut) {
    const double before = sums_before_[cut][0] - start[0];
    const double cusum = sums_before_[cut][3] - start[3] - (before * (y / count));
    const double balance = before * (count - before);
    if (balance == 0 || cusum * cusum <= most * balance) continue;
    most = cusum * cusum / balance;
    best = cut;
  }
  return best > 0 ? step(stretch, best) : Ramp();
}

Ramp RampFits::best_ramp(Stretch stretch, std::size_t from, std::size_t to) const {
  // A narrower one fits any step that has an odd value beside it.
  constexpr std::size_t least_width = 3;
  Ramp best = line(stretch);
  const std::vector<std::size_t> later = distances_up_to(stretch.end - 1 - to);
  for (const std::size_t before : distances_up_to(from - stretch.begin)) {
    for (const std::size_t after : later) {
      if (before + (to - from) + after < least_width) continue;
      if (const Ramp fit = ramp(stretch, from - before, to + after); fit.gain() > best.gain()) best = fit;
    }
  }
  return best;
}

}  // namespace teamtune
