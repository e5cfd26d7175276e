#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "compare/judge.hpp"

namespace teamtune {
namespace {

bool is_part_of_suite(const History& history) {
  return history.subject == Subject::benchmark || history.subject == Subject::kernel;
}

bool looks_far_slower(const History& history, const ComparedRow& row) {
  const bool is_shaky = history.rough && std::ranges::min(row.launches) < 3;
  // Printed times such as 0.2 and 0.3 are a little under 1.5 apart in binary.
  return row.outcome == Outcome::inconclusive && !history.minor && !may_trade_time(history.subject) &&
         row.ratio.value_or(1) + 1e-9 >= eye_catching_ratio * (is_shaky ? rough_factor : 1);
}

// What the rows of a suite show of its noise, as changes in the logarithm of a ratio. The factors come from recorded
// launches of unchanged programs, whose noise comes in bursts that put a few benchmarks at up to twice their time.
class SuiteNoise {
 public:
  /// Rough rows say nothing of the noise of the others.
  SuiteNoise(const Evidence& evidence, const std::vector<ComparedRow>& rows, bool with_rough) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const History& history = evidence.histories()[i];
      const ComparedRow& row = rows[i];
      if (!row.ratio || !is_part_of_suite(history) || history.minor || (history.rough && !with_rough)) continue;
      ++rows_;
      repetitions_ = std::max(repetitions_, repetition_noise(history, row));
      if (const auto variance = launch_variance(history)) variances_.push_back(*variance);
      const bool has_changed = row.outcome == Outcome::slower || row.outcome == Outcome::faster ||
                               (row.interval && (row.interval->low > 1 || row.interval->high < 1));
      if (looks_far_slower(history, row)) {
        ++suspects_;
      } else if (!has_changed) {
        changes_[1] = std::max(changes_[1], std::abs(std::log(*row.ratio)));
        if (changes_[1] > changes_[0]) std::swap(changes_[0], changes_[1]);
      }
    }
    std::ranges::sort(variances_);
    variance_sum_ = std::reduce(variances_.begin(), variances_.end());
  }

  /// The most that noise explains in a row that looks far slower.
  double limit_for(const History& history, const ComparedRow& row) const {
    constexpr double over_others = 2.5;
    constexpr double over_others_in_burst = 8;
    constexpr double burst_rows = 3;
    constexpr double deviations = 4;
    double limit = over_others * repetition_noise(history, row);
    if (!is_part_of_suite(history)) return limit;
    // When most rows are far slower, only noise that most rows have can explain it.
    const bool is_general = 2 * suspects_ > rows_;
    const auto own = launch_variance(history);
    if (const double others = static_cast<double>(variances_.size()) - (own ? 1 : 0); others > 0) {
      const double variance =
          is_general ? variances_[variances_.size() / 3] : (variance_sum_ - own.value_or(0)) / others;
      limit = std::max(limit, deviations * std::sqrt(std::max(0.0, variance) * weight_of(row.launches)));
    }
    if (is_general) return limit;
    // One other row that has moved in a quiet suite is more likely another change than noise.
    const double in_burst = over_others_in_burst * std::max(changes_[suspects_ < burst_rows ? 1 : 0], repetitions_);
    return std::max(limit, suspects_ < burst_rows ? std::min(over_others * changes_[0], in_burst) : in_burst);
  }

 private:
  double rows_ = 0;
  double suspects_ = 0;
  /// The two largest of the rows that may be unchanged.
  std::array<double, 2> changes_{};
  double repetitions_ = 0;
  /// Of one launch of each row, from the least up.
  std::vector<double> variances_;
  double variance_sum_ = 0;
};

// With how many launches a side the row would get its verdict four times in five, if it stays as it looks.
std::size_t launches_to_decide(const History& history, const ComparedRow& row, double risk) {
  constexpr double unknown_variance = 0.1 * 0.1;
  constexpr double for_four_in_five = 0.85;
  constexpr std::size_t most = 10'000;
  const double variance =
      std::max(launch_variance(history).value_or(unknown_variance), variance_by_repetitions(history, row));
  std::size_t launches = std::max(fewest_rounds, std::ranges::min(row.launches) + 1);
  for (; launches < most; launches += 1 + (launches / 10)) {
    const auto count = static_cast<double>(launches);
    if (std::log(*row.ratio) > (critical_t(count - 1, risk) + for_four_in_five) * std::sqrt(2 * variance / count))
      break;
  }
  return launches;
}

// The configs of one of teamtune's problems count as one, since a search visits other ones each time.
void mark_missing(const Evidence& evidence, Comparison& comparison) {
  std::map<std::string, bool> has_partner;
  const auto key_of = [](const History& history) { return history.selector.empty() ? history.name : history.selector; };
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const History& history = evidence.histories()[i];
    if (!history.sides[baseline_side].seconds.empty() && !history.minor)
      has_partner[key_of(history)] |= comparison.rows[i].outcome != Outcome::missing;
  }
  const std::size_t missing = std::ranges::count(has_partner, false, &decltype(has_partner)::value_type::second);
  if (2 * missing <= has_partner.size()) return;
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const auto found = has_partner.find(key_of(evidence.histories()[i]));
    comparison.rows[i].is_undecided |= found != has_partner.end() && !found->second;
  }
  if (const int status = comparison.status(); status == 1 || status == 2) return;
  comparison.warnings.push_back(fmt::format(
      "{} of the baseline's {} rows have no partner, so most of it was not compared; if they were renamed or removed "
      "on purpose, give --allow-undecided",
      missing, has_partner.size()));
}

}  // namespace

void mark_undecided(const Evidence& evidence, const BudgetForRounds& budget_for, Comparison& comparison) {
  constexpr double spare_budget = 1.25;
  const std::array noise{SuiteNoise(evidence, comparison.rows, false), SuiteNoise(evidence, comparison.rows, true)};
  const double risk = false_alarm_rate / evidence.tests();
  for (std::size_t i = 0; i < comparison.rows.size(); ++i) {
    const History& history = evidence.histories()[i];
    ComparedRow& row = comparison.rows[i];
    if (!looks_far_slower(history, row) ||
        std::log(*row.ratio) <= noise.at(history.rough ? 1 : 0).limit_for(history, row))
      continue;
    row.is_undecided = true;
    const std::size_t launches = launches_to_decide(history, row, risk);
    row.note = fmt::format(
        "undecided: about {} launches a side would decide it{}{}", launches,
        budget_for ? fmt::format(", with --budget {:.0f}s", std::ceil(spare_budget * budget_for(launches))) : "",
        row.note.empty() ? "" : "; " + row.note);
  }
  mark_missing(evidence, comparison);
}

}  // namespace teamtune
