#include "history/course.hpp"

#include <algorithm>
#include <cmath>

#include "compare/judge.hpp"
#include "measure/speedup.hpp"

namespace teamtune {
namespace {

// One fit is clearly better than another when it saves this many times the variance of a value.
constexpr double clearly_better = 8;
constexpr double far_deviations = 6;

class CourseFinder {
 public:
  CourseFinder(const Segmentation& segmentation, double threshold)
      : segmentation_(segmentation), fits_(segmentation.plain()), threshold_(threshold) {
    const std::vector<Stretch> segments = segmentation.segments();
    for (std::size_t i = 0; i < segments.size(); ++i) {
      course_.levels.resize(segments[i].end, std::exp(fits_.mean(segments[i])));
      if (i > 0) cuts_.push_back(fits_.step({segments[i - 1].begin, segments[i].end}, segments[i].begin));
    }
    find_unconfirmed(segments.front(), false);
    find_unconfirmed(segments.back(), true);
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

  // Two steps have more freedom than a ramp, so a ramp that fits nearly as well is the likelier.
  static bool are_one_ramp(const RampFits& fits, const Ramp& first, const Ramp& second) {
    if (first.change * second.change <= 0) return false;
    const double as_steps = fits.step(first.stretch, first.to).squares + fits.squares({second.to, second.stretch.end});
    const Ramp ramp = fits.best_ramp({first.stretch.begin, second.stretch.end}, first.from, second.to);
    return ramp.squares - as_steps < clearly_better / 2 * ramp.variance();
  }

  static Change change_of(const Ramp& fit, bool is_drift) {
    return {.is_drift = is_drift,
            .first = fit.from + 1,
            .good = fit.from,
            .bad = fit.to,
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
      course_.changes.push_back(change_of(drift, true));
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
    const Ramp whole = matters(fits_.step(own, cut.to)) ? fits_.step(own, cut.to) : cut;
    // It may have come in two or three commits, and those between the levels are then on neither side.
    const auto has_left = [&](std::size_t position, double level, double sign) {
      const double way = sign * (fits_.values()[position] - level) / whole.change;
      return way < 1 && way * std::abs(whole.change) > std::max(far_deviations * fits_.noise(), std::log1p(threshold_));
    };
    std::size_t from = cut.from;
    std::size_t to = cut.to;
    while (from > whole.stretch.begin + 1 && has_left(from, whole.level, 1)) --from;
    while (to + 2 < whole.stretch.end && has_left(to, whole.level + whole.change, -1)) ++to;
    Change& step = course_.changes.emplace_back(change_of(fits_.ramp(whole.stretch, from, to), false));

    const RampFits& fits = segmentation_.clearest(cut.stretch, cut.to);
    const Ramp best = fits.step(cut.stretch, cut.to);
    for (std::size_t other = cut.stretch.begin + 1; other < cut.stretch.end; ++other) {
      if (best.gain() - fits.step(cut.stretch, other).gain() > clearly_better * best.variance()) continue;
      step.good = std::min(step.good, other - 1);
      step.bad = std::max(step.bad, other);
    }
    place_clear_values(step, whole);
  }

  // A value that was left out of the fits may still be plainly on one side of a large step.
  void place_clear_values(Change& step, const Ramp& fit) const {
    const double distance = far_deviations * fits_.noise();
    const double near = std::min(std::abs(fit.change) / 4, std::max(distance, std::log1p(threshold_)));
    if (std::abs(fit.change) < 2 * distance) return;
    const auto is_at = [&](std::size_t position, double level) {
      return std::abs(fits_.values()[position] - level) < near;
    };
    while (step.good + 1 < step.bad && is_at(step.good + 1, fit.level)) ++step.good;
    while (step.good + 1 < step.bad && is_at(step.bad - 1, fit.level + fit.change)) --step.bad;
    step.first = std::clamp(step.first, step.good + 1, step.bad);
  }

  // The last one or two commits are far slower than the rest of their segment, or the first are far faster.
  void find_unconfirmed(Stretch segment, bool is_at_end) {
    constexpr std::size_t least_others = 4;
    for (const std::size_t count : {2U, 1U}) {
      if (segment.size() < least_others + count) continue;
      const auto values = std::span(fits_.values()).subspan(segment.begin, segment.size());
      const std::size_t split = is_at_end ? values.size() - count : count;
      const auto before = values.first(split);
      const auto after = values.subspan(split);
      const double change = median(after) - median(before);
      const double least =
          std::max(is_at_end ? std::log1p(threshold_) : std::log(eye_catching_ratio), far_deviations * fits_.noise());
      // Against the nearest of the others, of which a few may have been disturbed.
      const auto others = is_at_end ? before.last(std::min<std::size_t>(split, 20)) : after.first(least_others);
      const double gap = is_at_end ? std::ranges::min(after) - std::ranges::max(others)
                                   : std::ranges::min(others) - std::ranges::max(before);
      if (change <= least || gap < std::max(change / 3, least / 2)) continue;
      const std::size_t first = segment.begin + split;
      const double ratio = std::exp(change);
      course_.unconfirmed.push_back({.first = first,
                                     .good = first - 1,
                                     .bad = first,
                                     .ratio = {.value = ratio, .low = ratio, .high = ratio},
                                     .seconds_before = std::exp(median(before))});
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
