#include "history/course.hpp"

#include <algorithm>
#include <cmath>

#include "measure/speedup.hpp"

namespace teamtune {
namespace {

// One fit is clearly better than another when it saves this many times the variance of a value.
constexpr double clearly_better = 8;

class CourseFinder {
 public:
  CourseFinder(const Segmentation& segmentation, double threshold)
      : segmentation_(segmentation), fits_(segmentation.plain()), threshold_(threshold) {
    const std::vector<Stretch> segments = segmentation.segments();
    for (std::size_t i = 0; i < segments.size(); ++i) {
      course_.levels.resize(segments[i].end, std::exp(fits_.mean(segments[i])));
      if (i > 0) cuts_.push_back(fits_.step({segments[i - 1].begin, segments[i].end}, segments[i].begin));
    }
    find_unconfirmed(segments.back());
  }

  Course find() && {
    std::vector<Ramp> steps;
    std::size_t run_begin = 0;
    for (std::size_t i = 0; i < cuts_.size(); ++i) {
      if (!matters(cuts_[i]) || is_gradual(i)) continue;
      add_drifts(run_begin, i);
      run_begin = i + 1;
      steps.push_back(cuts_[i]);
    }
    add_drifts(run_begin, cuts_.size());
    for (const Ramp& step : steps) add_step(step);
    std::ranges::sort(course_.changes, {}, &Change::first);
    return std::move(course_);
  }

 private:
  // The cut is known to be no chance. This keeps one that only other benchmarks' times make from being reported.
  bool matters(const Ramp& fit) const {
    const Significance needed{.risk = 0.025, .threshold = threshold_};
    return fit.weight > 0 && (is_faster(fit.estimate(), needed) || is_slower(fit.estimate(), needed));
  }

  bool is_gradual(std::size_t number) const {
    const Ramp& cut = cuts_[number];
    const RampFits& fits = segmentation_.clearest(cut.stretch, cut.to);
    const double as_step = fits.step(cut.stretch, cut.to).squares;
    const Ramp ramp = fits.best_ramp(cut.stretch, cut.from, cut.to);
    if (as_step - ramp.squares > clearly_better * ramp.variance()) return true;
    if (segmentation_.is_for_slope(cut.to)) return fits.line(cut.stretch).squares < as_step;
    return (number > 0 && are_one_ramp(fits, cuts_[number - 1], cut)) ||
           (number + 1 < cuts_.size() && are_one_ramp(fits, cut, cuts_[number + 1]));
  }

  // Two steps have more freedom than a ramp, so a ramp that fits as well is the likelier.
  static bool are_one_ramp(const RampFits& fits, const Ramp& first, const Ramp& second) {
    if (first.change * second.change <= 0) return false;
    const double as_steps = fits.step(first.stretch, first.to).squares + fits.squares({second.to, second.stretch.end});
    return fits.best_ramp({first.stretch.begin, second.stretch.end}, first.from, second.to).squares < as_steps;
  }

  static Change change_of(const Ramp& fit) {
    return {.is_drift = fit.to > fit.from + 1,
            .first = fit.from + 1,
            .good = fit.from,
            .bad = fit.to,
            .stretch = fit.stretch,
            .ratio = fit.estimate().interval(),
            .seconds_before = std::exp(fit.level)};
  }

  // The run of these cuts that adds up to most, and then those before and after it.
  void add_drifts(std::size_t begin, std::size_t end) {
    Stretch best;
    double most = 0;
    for (std::size_t first = begin; first < end; ++first) {
      double sum = 0;
      for (std::size_t last = first; last < end; ++last) {
        sum += cuts_[last].change;
        if (std::abs(sum) <= most) continue;
        most = std::abs(sum);
        best = {first, last + 1};
      }
    }
    if (best.size() == 0) return;
    const Ramp& first = cuts_[best.begin];
    const Ramp& last = cuts_[best.end - 1];
    const Ramp drift = fits_.best_ramp({first.stretch.begin, last.stretch.end}, first.from, last.to);
    if ((best.size() > 1 || is_gradual(best.begin)) && matters(drift)) {
      course_.changes.push_back(change_of(drift));
      for (std::size_t i = drift.stretch.begin; i < drift.stretch.end; ++i) course_.levels[i] = std::exp(drift.at(i));
    }
    add_drifts(begin, best.begin);
    add_drifts(best.end, end);
  }

  void add_step(const Ramp& cut) {
    // What a drift beside it has added is not the step's.
    constexpr std::size_t least_side = 3;
    Stretch own = cut.stretch;
    for (const Change& other : course_.changes) {
      if (other.is_drift && other.bad <= cut.to)
        own.begin = std::max(own.begin, std::min(other.bad, cut.to - std::min(cut.to, least_side)));
      if (other.is_drift && other.good >= cut.from)
        own.end = std::min(own.end, std::max(other.first, cut.to + least_side));
    }
    const Ramp near = fits_.step(own, cut.to);
    Change& step = course_.changes.emplace_back(change_of(matters(near) ? near : cut));

    const RampFits& fits = segmentation_.clearest(cut.stretch, cut.to);
    const Ramp best = fits.step(cut.stretch, cut.to);
    for (std::size_t other = cut.stretch.begin + 1; other < cut.stretch.end; ++other) {
      if (best.gain() - fits.step(cut.stretch, other).gain() > clearly_better * best.variance()) continue;
      step.good = std::min(step.good, other - 1);
      step.bad = std::max(step.bad, other);
    }
  }

  void find_unconfirmed(Stretch segment) {
    constexpr std::size_t least_before = 4;
    constexpr double deviations = 6;
    for (const std::size_t count : {2U, 1U}) {
      if (segment.size() < least_before + count) continue;
      const auto values = std::span(fits_.values()).subspan(segment.begin, segment.size());
      const auto before = values.first(values.size() - count);
      const double level = median(before);
      const double least =
          std::max({std::log1p(threshold_), deviations * fits_.noise(), 1.5 * (std::ranges::max(before) - level)});
      if (std::ranges::min(values.last(count)) - level <= least) continue;
      const double ratio = std::exp(mean_of(values.last(count)) - level);
      const std::size_t first = segment.end - count;
      course_.unconfirmed = {.first = first,
                             .good = first - 1,
                             .bad = first,
                             .stretch = segment,
                             .ratio = {.value = ratio, .low = ratio, .high = ratio},
                             .seconds_before = std::exp(level)};
      std::ranges::fill(std::span(course_.levels).subspan(segment.begin), std::exp(level));
      return;
    }
  }

  const Segmentation& segmentation_;
  const RampFits& fits_;
  double threshold_;
  /// Each as a step between its two segments.
  std::vector<Ramp> cuts_;
  Course course_;
};

}  // namespace

Course course_of(const Segmentation& segmentation, double threshold) {
  return CourseFinder(segmentation, threshold).find();
}

}  // namespace teamtune
