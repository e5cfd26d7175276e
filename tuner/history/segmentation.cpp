// Seeded binary segmentation (Kovács and others, Biometrika 110, 2023) proposes the cuts. The weakest is then removed,
// again and again, until each passes the t test between its two segments.

#include "history/segmentation.hpp"

#include <algorithm>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numbers>
#include <set>

#include "compare/judge.hpp"
#include "measure/speedup.hpp"

namespace teamtune {
namespace {

constexpr std::size_t few_commits = 6;

std::array<Stretch, 2> shorter_first(Stretch stretch, std::size_t cut) {
  const Stretch before{stretch.begin, cut};
  const Stretch after{cut, stretch.end};
  return before.size() <= after.size() ? std::array{before, after} : std::array{after, before};
}

// A t test trusts that the noise has no second mode and no long tail. But if values of the longer side lie at the
// other's level, then several such can also come in a row. This is the probability of as many as the shorter side has.
double chance_of_run(const RampFits& fits, const Ramp& fit, std::size_t cut) {
  // That none has been seen there does not rule it out.
  constexpr double unseen = 0.25;
  constexpr double most_of_way = 0.7;
  const auto [shorter, longer] = shorter_first(fit.stretch, cut);
  // Those that have come more than this share of the way to the level of the shorter side, and the others. One
  // that was disturbed says nothing against the step.
  const auto count = [&, shorter = shorter, is_after = shorter.begin == cut](Stretch side, double share) {
    std::array<double, 2> counts{};
    for (std::size_t i = side.begin; i < side.end; ++i) {
      const double way = (fits.values()[i] - fit.level) / fit.change;
      const bool has_come = (is_after ? way : 1 - way) > share;
      if (!fits.is_disturbed(i) || has_come == (side.begin == shorter.begin)) ++counts.at(has_come ? 0 : 1);
    }
    return counts;
  };
  const auto [run, rest] = count(shorter, 0.5);
  const auto [odd, usual] = count(longer, most_of_way);
  const bool is_whole_pair = run == 2 && shorter.size() == 2;
  if ((run < 3 && !is_whole_pair) || usual == 0) return 1;
  // Two or more show a second mode, whose frequency both sides then tell together. This is Fisher's exact test.
  if (odd >= 2) {
    if (run <= rest * odd / usual) return 1;
    const auto whole = [](double count) { return static_cast<unsigned>(count); };
    return cdf(
        complement(boost::math::hypergeometric(whole(run + odd), whole(run + rest), whole(run + rest + odd + usual)),
                   whole(run) - 1));
  }
  return boost::math::ibeta(run, rest + 1, std::max(odd, is_whole_pair ? 0 : unseen) / (odd + usual));
}

// As in `compare`, it needs no t test.
bool is_gross(const std::vector<double>& values, Stretch stretch, std::size_t cut) {
  const auto before = std::ranges::minmax(std::span(values).subspan(stretch.begin, cut - stretch.begin));
  const auto after = std::ranges::minmax(std::span(values).subspan(cut, stretch.end - cut));
  return std::max(after.min - before.max, before.min - after.max) >= std::log(Criteria().gross);
}

Estimate estimate_in(const NoisySeries& view, const Ramp& fit, std::size_t cut) {
  Estimate change = fit.estimate();
  if (fit.weight == 0) return {.centre = 0, .standard_error = 1};
  const double own = std::pow(change.standard_error, 2) / fit.weight * fit.degrees_of_freedom;
  const double lacking = std::max(0.0, view.least_degrees - fit.degrees_of_freedom);
  change.degrees_of_freedom += lacking;
  const double variance = (own + (view.others_variance * lacking)) / change.degrees_of_freedom;
  const auto [shorter, longer] = shorter_first(fit.stretch, cut);
  double least = view.least_variance;
  if (shorter.size() < few_commits && static_cast<double>(longer.size()) < enough_launches)
    least = std::max(least, view.least_variance_of_few);
  // A run of disturbed launches is no new level.
  if (shorter.size() < 2 * few_commits) {
    const auto typical_of = [&](Stretch side) {
      return median(view.repetition_variances.subspan(side.begin, side.size()));
    };
    constexpr double usual_excess = 3;
    least = std::max(least, launches_over_repetitions * (typical_of(shorter) - (usual_excess * typical_of(longer))));
  }
  change.standard_error = std::sqrt(std::max(variance, least) * fit.weight);
  return change;
}

}  // namespace

Segmentation::Segmentation(std::vector<NoisySeries> views, const std::vector<std::size_t>& launches, double risk)
    : views_(std::move(views)), risk_(risk / static_cast<double>(views_.size())), bounds_{0, launches.size()} {
  for (const std::size_t count : launches) launches_before_.push_back(launches_before_.back() + count);
  find_cuts();
  // A run that is too short to be a level of its own would spoil the level and the noise of the segment that it is in.
  bool has_changed = false;
  for (NoisySeries& view : views_) has_changed = view.fits.leave_out_excursions(segments()) || has_changed;
  if (has_changed) find_cuts();
}

void Segmentation::find_cuts() {
  bounds_ = {0, bounds_.back()};
  slope_cuts_.clear();
  for (const NoisySeries& view : views_) add_candidates(view.fits);
  remove_weak_cuts();
  add_missed_cuts();
}

std::vector<Stretch> Segmentation::segments() const {
  std::vector<Stretch> all;
  for (std::size_t i = 1; i < bounds_.size(); ++i) all.push_back({bounds_[i - 1], bounds_[i]});
  return all;
}

bool Segmentation::is_for_slope(std::size_t cut) const { return std::ranges::count(slope_cuts_, cut) > 0; }

// Two odd launches in a row are too common to count as a level.
bool Segmentation::is_long_enough(const RampFits& fits, Stretch segment) const {
  return fits.count(segment) >= 2 &&
         (segment.size() >= 3 || launches_before_[segment.end] - launches_before_[segment.begin] >= 4);
}

Ramp Segmentation::best_step(const RampFits& fits, Stretch stretch) const {
  Stretch cuts{stretch.begin + 1, stretch.end};
  while (cuts.begin < cuts.end && !is_long_enough(fits, {stretch.begin, cuts.begin})) ++cuts.begin;
  while (cuts.begin < cuts.end && !is_long_enough(fits, {cuts.end - 1, stretch.end})) --cuts.end;
  return fits.best_step(stretch, cuts);
}

bool Segmentation::is_real(const NoisySeries& view, const Ramp& fit, std::size_t cut) const {
  if (fit.weight == 0 || !is_long_enough(view.fits, {fit.stretch.begin, cut}) ||
      !is_long_enough(view.fits, {cut, fit.stretch.end}))
    return false;
  const auto places = static_cast<double>(std::max<std::size_t>(bounds_.back(), 6) - 5);
  const Estimate change = estimate_in(view, fit, cut);
  const Significance needed{.risk = risk_ / places / 2};
  if (!is_faster(change, needed) && !is_slower(change, needed) && !is_gross(view.fits.values(), fit.stretch, cut))
    return false;
  // A run at one end of the series had only that place to happen in.
  const Stretch shorter = shorter_first(fit.stretch, cut).front();
  const bool is_at_end = shorter.begin == 0 || shorter.end == bounds_.back();
  return chance_of_run(view.fits, fit, cut) < risk_ / (is_at_end ? 1 : places);
}

const RampFits& Segmentation::clearest(Stretch stretch, std::size_t cut) const {
  const auto clarity = [&](const NoisySeries& view) {
    const Estimate change = estimate_in(view, view.fits.step(stretch, cut), cut);
    return std::abs(change.centre) / change.standard_error;
  };
  return std::ranges::max_element(views_, {}, clarity)->fits;
}

double Segmentation::strength(Stretch stretch, std::size_t cut) const {
  const bool passes = std::ranges::any_of(
      views_, [&](const NoisySeries& view) { return is_real(view, view.fits.step(stretch, cut), cut); });
  const double gain = clearest(stretch, cut).step(stretch, cut).gain();
  return passes ? 1 + gain : -1 / (1 + gain);
}

// The best step of each seeded interval: those of a layer overlap by half, and are shorter than the last layer's by √2.
void Segmentation::add_candidates(const RampFits& fits) {
  const auto length = static_cast<double>(bounds_.back());
  const double least_gain = 2 * std::log(length) * std::pow(fits.noise(), 2);
  std::vector<Ramp> steps;
  const auto layers = static_cast<int>(2 * std::log2(length / 4));
  for (int layer = 0; layer <= layers; ++layer) {
    const double width = length / std::pow(std::numbers::sqrt2, layer);
    const auto shifts = static_cast<int>(2 * std::ceil(length / width)) - 2;
    for (int shift = 0; shift <= shifts; ++shift) {
      const double start = (length - width) * shift / std::max(1, shifts);
      const Stretch interval{static_cast<std::size_t>(start),
                             std::min(bounds_.back(), static_cast<std::size_t>(std::ceil(start + width)))};
      if (const Ramp step = best_step(fits, interval); step.gain() > least_gain) steps.push_back(step);
    }
  }
  std::ranges::stable_sort(steps, std::greater<>(), &Ramp::gain);
  std::set<std::size_t> cuts(bounds_.begin(), bounds_.end());
  for (const Ramp& step : steps) {
    if (*cuts.upper_bound(step.stretch.begin) >= step.stretch.end) cuts.insert(step.to);
  }
  bounds_.assign(cuts.begin(), cuts.end());
}

void Segmentation::move_to_best_place(std::size_t number) {
  const Ramp best = best_step(clearest(around(number), bounds_[number]), around(number));
  if (best.weight > 0) bounds_[number] = best.to;
}

void Segmentation::remove_weak_cuts() {
  std::vector<double> strengths(bounds_.size(), HUGE_VAL);
  const auto renew = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = std::max<std::size_t>(first, 1); i <= last && i + 1 < bounds_.size(); ++i)
      strengths[i] = strength(around(i), bounds_[i]);
  };
  for (std::size_t i = 1; i + 1 < bounds_.size(); ++i) move_to_best_place(i);
  renew(1, bounds_.size());
  while (std::ranges::min(strengths) < 0) {
    const std::size_t weakest = std::ranges::min_element(strengths) - strengths.begin();
    bounds_.erase(bounds_.begin() + static_cast<std::ptrdiff_t>(weakest));
    strengths.erase(strengths.begin() + static_cast<std::ptrdiff_t>(weakest));
    if (weakest > 1) move_to_best_place(weakest - 1);
    if (weakest + 1 < bounds_.size()) move_to_best_place(weakest);
    renew(std::max<std::size_t>(weakest, 2) - 2, weakest + 1);
  }
}

// A segment may still have a step that was too small to be proposed. And a steady slope fails the test of a step, since
// it counts as noise there.
void Segmentation::add_missed_cuts() {
  for (const Stretch segment : segments()) {
    for (const NoisySeries& view : views_) {
      const Ramp step = best_step(view.fits, segment);
      const bool is_step = is_real(view, step, step.to);
      if (!is_step && (step.weight == 0 || !is_real(view, view.fits.line(segment), step.to))) continue;
      if (!is_step) slope_cuts_.push_back(step.to);
      bounds_.insert(std::ranges::upper_bound(bounds_, step.to), step.to);
      break;
    }
  }
}

}  // namespace teamtune
