#include "compare/judge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace teamtune {
namespace {

// Where a short benchmark's code and data happen to lie, and which core it gets, can move a whole launch this far.
constexpr double short_seconds = 1e-3;
constexpr double gross_when_short = 4.5;

// One benchmark's time in each launch of each side.
using Times = std::array<std::vector<double>, 2>;

// In a paired design, only of the rounds in which both sides have one.
Times times_of(const History& history, Design design) {
  Times times;
  for (const Side side : {baseline_side, candidate_side}) {
    for (const auto& [launch, seconds] : history.sides.at(side).seconds) {
      if (design == Design::independent || history.sides.at(1 - side).seconds.contains(launch))
        times.at(side).push_back(seconds);
    }
  }
  return times;
}

// The candidate's time over the baseline's. None when the launches are too few to show their noise.
std::optional<Estimate> slowdown_of(const Times& times, Design design) {
  const auto& [before, after] = times;
  if (before.empty() || after.empty() || before.size() + after.size() < 3) return std::nullopt;
  return estimate_speedup({after, Trim::none}, {before, Trim::none}, design);
}

std::string how_often(const History::OnOneSide& seen) {
  return fmt::format("{} of {} launches", seen.failures, seen.failures + seen.seconds.size());
}

// Fills in a row that the candidate fails. A rare failure of the baseline does not excuse one that never works.
void judge_failure(const History& history, ComparedRow& row) {
  const auto& [before, after] = history.sides;
  row.outcome = Outcome::error;
  row.fails = before.failures == 0 || (after.seconds.empty() && before.seconds.size() > before.failures);
  if (before.failures == 0) {
    row.note = after.seconds.empty() ? "newly fails" : "newly fails in " + how_often(after);
  } else if (before.seconds.empty() && after.seconds.empty()) {
    row.note = "fails on both sides";
  } else {
    row.note = fmt::format("fails in {}, and the baseline in {}", how_often(after), how_often(before));
  }
  row.note += ": " + after.cause;
}

// Fills in a row that newly fails, or has no time on one side. False for any other.
bool judge_without_times(const History& history, ComparedRow& row) {
  const auto& [before, after] = history.sides;
  if (after.failures > 0 && (before.failures == 0 || before.seconds.empty() || after.seconds.empty())) {
    judge_failure(history, row);
  } else if (before.failures > 0 && before.seconds.empty()) {
    row.outcome = Outcome::error;
    row.note = "fails in the baseline only: " + before.cause;
  } else if (after.seconds.empty()) {
    row.outcome = Outcome::missing;
    row.note = after.cause.empty() ? before.cause : after.cause;
  } else if (before.seconds.empty()) {
    row.outcome = Outcome::added;
  } else {
    return false;
  }
  return true;
}

// A few launches of a benchmark with a fast and a slow mode can agree closely by chance, while its repetitions show
// both modes. So the repetitions stand in for the launches that are lacking, where that gives more variance.
void allow_for_modes(Estimate& slowdown, const History& history, const ComparedRow& row) {
  const auto launches = static_cast<double>(row.launches[0] + row.launches[1]);
  const double by_launches = std::pow(slowdown.standard_error, 2);
  const double missing = std::max(0.0, enough_launches - launches) / (enough_launches - 2);
  slowdown.standard_error =
      std::sqrt(by_launches + (missing * std::max(0.0, variance_by_repetitions(history, row) - by_launches)));
}

// The change that needs no statistics.
double gross_factor(const History& history, const Criteria& criteria, const ComparedRow& row) {
  const double factor = std::max(criteria.gross, 1 + criteria.threshold);
  if (history.rough) return factor * rough_factor;
  const bool is_chosen = criteria.is_gross_fixed || criteria.gross != Criteria().gross;
  const bool is_shaky = std::ranges::min(row.launches) == 1 && std::ranges::min(row.seconds) < short_seconds;
  return is_shaky && !is_chosen ? std::max(factor, gross_when_short) : factor;
}

void judge_change(const Estimate& slowdown, const Criteria& criteria, double risk, ComparedRow& row) {
  const double limit = 1 + criteria.threshold;
  const Ratio own = row.interval.emplace(slowdown.interval());
  const bool is_large = own.value > limit || own.value < 1 / limit;
  const Significance needed{.risk = risk, .threshold = criteria.threshold};
  if (const bool is_baseline_faster = is_faster(slowdown, needed); is_baseline_faster || is_slower(slowdown, needed)) {
    row.outcome = is_baseline_faster ? Outcome::slower : Outcome::faster;
  } else if (own.high <= limit && own.low >= 1 / limit) {
    row.outcome = Outcome::same;
  } else if (is_large && (own.low > 1 || own.high < 1)) {
    row.note = "could be chance, in a suite of this size";
  }
}

void describe_kernel(const History& history, ComparedRow& row) {
  const auto& [before, after] = history.sides;
  row.differences = what_changed(row.kernel_launches, row.ratio.value_or(1), before.details, after.details);
  row.baseline_name = before.own_name;
  if (!before.own_name.empty()) {
    row.differences += fmt::format("{}was {}{}", row.differences.empty() ? "" : "; ", before.own_name,
                                   after.own_name.empty() ? "" : ", and is " + after.own_name);
  }
  if (!row.differences.empty()) row.add_note(row.differences);
}

}  // namespace

std::string what_changed(const std::array<double, 2>& kernel_launches, double ratio, const Settings& details_before,
                         const Settings& details_after) {
  std::vector<std::string> parts;
  if (const auto& [before, after] = kernel_launches; before > 0 && after > 0 && std::abs((after / before) - 1) > 0.01) {
    parts.push_back(fmt::format("launched {:.3g} times as often, and one launch takes {:.3g} times as long",
                                after / before, ratio * before / after));
  }
  for (const auto& [name, before] : details_before) {
    if (const Value* after = details_after.find(name); after != nullptr && *after != before)
      parts.push_back(fmt::format("{} {} -> {}", name, before.text(), after->text()));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

double weight_of(const std::array<std::size_t, 2>& launches) {
  return (1 / static_cast<double>(launches[0])) + (1 / static_cast<double>(launches[1]));
}

std::optional<double> launch_variance(const History& history) {
  const Times times = times_of(history, Design::independent);
  const auto slowdown = slowdown_of(times, Design::independent);
  if (!slowdown) return std::nullopt;
  return std::pow(slowdown->standard_error, 2) / weight_of({times[0].size(), times[1].size()});
}

double repetition_noise(const History& history, const ComparedRow& row) {
  return std::sqrt(history.repetition_variance / static_cast<double>(row.launches[0] * row.launches[1]));
}

double variance_by_repetitions(const History& history, const ComparedRow& row) {
  return launches_over_repetitions * std::pow(repetition_noise(history, row), 2);
}

std::string_view to_string(Outcome outcome) {
  static constexpr auto words =
      std::to_array<std::string_view>({"slower", "error", "missing", "inconclusive", "faster", "new", "same"});
  return words.at(static_cast<std::size_t>(outcome));
}

ComparedRow judge(const History& history, const Criteria& criteria, Design design, double risk) {
  ComparedRow row{.name = history.name, .subject = history.subject};
  Times times = times_of(history, design);
  // A search may visit a config on both sides and never in the same round.
  if (times[baseline_side].empty()) times = times_of(history, design = Design::independent);
  for (const Side side : {baseline_side, candidate_side}) {
    row.launches.at(side) = times.at(side).size();
    if (!times.at(side).empty()) row.seconds.at(side) = geometric_mean(times.at(side));
    const History::OnOneSide& seen = history.sides.at(side);
    row.kernel_launches.at(side) = seen.kernel_launches / std::max(1.0, static_cast<double>(seen.seconds.size()));
  }
  if (judge_without_times(history, row)) return row;

  const auto& [before, after] = times;
  row.ratio = row.seconds[candidate_side] / row.seconds[baseline_side];
  auto slowdown = slowdown_of(times, design);
  if (slowdown && design == Design::independent) allow_for_modes(*slowdown, history, row);
  if (slowdown) judge_change(*slowdown, criteria, risk, row);
  if (row.outcome == Outcome::inconclusive) {
    const double gross = gross_factor(history, criteria, row);
    if (std::ranges::min(after) >= gross * std::ranges::max(before)) row.outcome = Outcome::slower;
    if (std::ranges::min(before) >= gross * std::ranges::max(after)) row.outcome = Outcome::faster;
    if (row.outcome != Outcome::inconclusive) row.note = fmt::format("by {:g} times or more in every launch", gross);
    if (row.outcome == Outcome::inconclusive && !row.interval &&
        std::max(*row.ratio, 1 / *row.ratio) >= eye_catching_ratio)
      row.note = fmt::format("one launch a side needs {:g} times for a verdict", gross);
  }
  if (const auto& failed = history.sides[baseline_side]; failed.failures > 0)
    row.note = fmt::format("failed in {} of the baseline's launches: {}", failed.failures, failed.cause);
  row.fails = row.outcome == Outcome::slower && !history.minor;
  if (row.outcome == Outcome::slower && history.minor) row.note = "too small a part of the program to fail it";
  if (!row.fails && history.sides[candidate_side].failures > 0) judge_failure(history, row);
  describe_kernel(history, row);
  return row;
}

}  // namespace teamtune
