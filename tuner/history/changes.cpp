// Much of a launch's noise is common to all its benchmarks. So each quiet benchmark is looked at twice: as it is, and
// against what the other quiet ones did at the same commit.

#include "history/changes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "compare/judge.hpp"
#include "history/course.hpp"

namespace teamtune {
namespace {

// What one benchmark's own times say.
struct OwnNoise {
  std::span<const CommitTime> times;
  Course* course;
  std::vector<double> logs{};
  std::vector<std::size_t> launches{};
  /// The variance that its repetitions suggest for each commit's time, and on average.
  std::vector<double> by_repetitions{};
  double mean_by_repetitions = 0;
  std::vector<bool> is_disturbed{};
  /// Around its levels.
  double variance = 0;

  double residual(std::size_t position) const { return logs[position] - std::log(course->levels[position]); }
  double whole_variance() const { return variance + mean_by_repetitions; }
};

// One more step is allowed for, since a change that has not been found yet must not count as noise.
double variance_around_levels(const OwnNoise& own, std::vector<double> logs) {
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] -= std::log(own.course->levels[i]);
  const RampFits fits(std::move(logs), own.is_disturbed);
  const std::size_t end = fits.values().size();
  const Ramp step = fits.best_step({0, end}, {1, end});
  return step.weight > 0 ? step.variance() : 0;
}

// Single ones whose repetitions vary far more than those of the others.
std::vector<bool> disturbed_commits(const std::vector<double>& variances) {
  constexpr double deviations = 3;
  constexpr double least_deviation = 0.03;
  const double most = std::max(deviations * deviations * median(variances), least_deviation * least_deviation);
  const auto is_odd = [&](std::size_t i) { return i < variances.size() && variances[i] > most; };
  std::vector<bool> is_disturbed(variances.size());
  for (std::size_t i = 0; i < variances.size(); ++i) is_disturbed[i] = is_odd(i) && !is_odd(i - 1) && !is_odd(i + 1);
  return is_disturbed;
}

OwnNoise own_noise(std::span<const CommitTime> times, Course& course) {
  OwnNoise own{.times = times, .course = &course};
  for (const CommitTime& time : times) {
    own.logs.push_back(std::log(time.seconds));
    own.launches.push_back(time.launches);
    own.by_repetitions.push_back(time.repetition_variance / static_cast<double>(time.launches));
  }
  // One launch that was badly disturbed must not hide the steps of all the others.
  std::vector<double> sorted = own.by_repetitions;
  std::ranges::sort(sorted);
  constexpr double most_over_next = 4;
  sorted.back() = std::min(sorted.back(), most_over_next * sorted[sorted.size() - 2]);
  own.mean_by_repetitions = mean_of(sorted);
  own.is_disturbed = disturbed_commits(own.by_repetitions);
  return own;
}

// The residuals of the quieter half of the suite, at each commit.
class CommonNoise {
 public:
  CommonNoise(std::span<const OwnNoise> quieter, double risk) {
    for (const OwnNoise& own : quieter) {
      for (std::size_t i = 0; i < own.logs.size(); ++i) residuals_[own.times[i].commit].push_back(own.residual(i));
    }
    for (auto& [commit, residuals] : residuals_) std::ranges::sort(residuals);
    find_levels(risk);
  }

  std::vector<double> taken_from(const OwnNoise& own, bool is_among_them) const {
    std::vector<double> rest = own.logs;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const auto found = residuals_.find(own.times[i].commit);
      if (found == residuals_.end()) continue;
      rest[i] -= median_without(found->second, is_among_them ? own.residual(i) : HUGE_VAL) - levels_.at(found->first);
    }
    return rest;
  }

 private:
  // A step that they all take is no noise, and stands out more in their median than in any one of them.
  void find_levels(double risk) {
    std::vector<double> medians;
    medians.reserve(residuals_.size());
    for (const auto& [commit, residuals] : residuals_) medians.push_back(median_without(residuals, HUGE_VAL));
    const std::vector<double> unknown(medians.size());
    const Segmentation segmentation(
        {{.fits = RampFits(medians, std::vector<bool>(medians.size())), .repetition_variances = unknown}},
        std::vector<std::size_t>(medians.size(), 1), risk);
    auto commit = residuals_.begin();
    for (const Stretch segment : segmentation.segments()) {
      for (std::size_t i = 0; i < segment.size(); ++i) levels_[commit++->first] = segmentation.plain().mean(segment);
    }
  }

  static double median_without(const std::vector<double>& sorted, double own) {
    const std::size_t left_out = std::ranges::lower_bound(sorted, own) - sorted.begin();
    const std::size_t count = sorted.size() - (left_out < sorted.size() ? 1 : 0);
    const auto other = [&](std::size_t rank) { return sorted[rank < left_out ? rank : rank + 1]; };
    return count < 2 ? 0 : (other((count - 1) / 2) + other(count / 2)) / 2;
  }

  std::map<std::size_t, std::vector<double>> residuals_;
  std::map<std::size_t, double> levels_;
};

class SuiteChanges {
 public:
  SuiteChanges(std::vector<OwnNoise> all, double threshold, double risk)
      : all_(std::move(all)), threshold_(threshold), risk_(risk) {}

  void find() {
    find_alone();
    if (all_.size() < fewest_benchmarks) return;
    // Now that the noise of the suite is known.
    std::ranges::stable_sort(all_, {}, &OwnNoise::variance);
    variance_of_noisy_ = all_[all_.size() * 3 / 4].variance;
    std::ranges::stable_sort(all_, {}, &OwnNoise::whole_variance);
    find_against_others();
  }

 private:
  // As in `compare`: repetitions may show a slow mode that the launches so far have missed. With few launches and no
  // repetitions, a benchmark may be one of the suite's noisiest quarter.
  NoisySeries view_of(const OwnNoise& own, std::vector<double> logs, double least_variance) const {
    const bool is_repeated =
        own.mean_by_repetitions > 0 || std::reduce(own.launches.begin(), own.launches.end()) >= 2 * own.launches.size();
    return {.fits = RampFits(std::move(logs), own.is_disturbed),
            .least_variance = least_variance,
            .least_variance_of_few = is_repeated ? 0 : variance_of_noisy_,
            .repetition_variances = own.by_repetitions};
  }
  NoisySeries plain_view(const OwnNoise& own) const {
    return view_of(own, own.logs, launches_over_repetitions * own.mean_by_repetitions);
  }

  void find_alone() {
    for (OwnNoise& own : all_) {
      const Segmentation segmentation({plain_view(own)}, own.launches, risk_);
      *own.course = course_of(segmentation, threshold_);
      own.variance = variance_around_levels(own, own.logs);
    }
  }

  void find_against_others() {
    constexpr double quiet_variance = 2.5 * 2.5;
    constexpr double least_degrees = 32;
    // The median of a few variances is below their mean, and these are the lower half already.
    constexpr double others_margin = 1.5;
    const auto quieter = std::span(all_).first(all_.size() / 2);
    const double most_variance = quiet_variance * quieter[quieter.size() / 2].whole_variance();
    const CommonNoise common(quieter, risk_ * static_cast<double>(all_.size()) / 2);
    std::vector<NoisySeries> against;
    std::vector<double> variances;
    for (const OwnNoise& own : all_) {
      const bool is_quieter = against.size() < quieter.size();
      if (!is_quieter && own.whole_variance() > most_variance) break;
      against.push_back(view_of(own, common.taken_from(own, is_quieter), median(own.by_repetitions) / 2));
      if (is_quieter) variances.push_back(variance_around_levels(own, against.back().fits.values()));
    }
    const double others_variance = others_margin * median(variances);
    for (std::size_t i = 0; i < all_.size(); ++i) {
      std::vector views{plain_view(all_[i])};
      if (i < against.size()) {
        views.push_back(std::move(against[i]));
        views.back().others_variance = others_variance;
        views.back().least_degrees = least_degrees;
      }
      *all_[i].course = course_of(Segmentation(std::move(views), all_[i].launches, risk_), threshold_);
    }
  }

  std::vector<OwnNoise> all_;
  double threshold_;
  double risk_;
  double variance_of_noisy_ = 0;
};

}  // namespace

std::vector<Course> find_changes(const std::vector<std::span<const CommitTime>>& suite, double threshold, double risk) {
  std::vector<Course> courses(suite.size());
  std::vector<OwnNoise> all;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (suite[i].size() >= fewest_commits) {
      all.push_back(own_noise(suite[i], courses[i]));
    } else {
      std::ranges::transform(suite[i], std::back_inserter(courses[i].levels), &CommitTime::seconds);
    }
  }
  SuiteChanges(std::move(all), threshold, risk).find();
  return courses;
}

}  // namespace teamtune
