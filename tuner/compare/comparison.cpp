#include "compare/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/judge.hpp"
#include "compare/own_figure.hpp"

namespace teamtune {
namespace {

// Of one launch of each benchmark, from the least up. None for a suite that is too small to tell its noise.
std::vector<double> launch_variances(const Evidence& evidence) {
  std::vector<double> variances;
  for (const History& history : evidence.histories()) {
    if (const auto variance = launch_variance(history)) variances.push_back(*variance);
  }
  std::ranges::sort(variances);
  return variances.size() < fewest_benchmarks ? std::vector<double>() : variances;
}

// With no repetitions to show that a few launches agree by chance, the other benchmarks have to. What two thirds of
// them exceed is the machine's noise, more than their own. With very few launches, any may be one of the noisiest
// quarter.
bool is_within_common_noise(const History& history, const ComparedRow& row, const std::vector<double>& variances,
                            double risk) {
  constexpr double many_degrees = 1000;
  constexpr double very_few_launches = 8;
  const auto launches = static_cast<double>(row.launches[0] + row.launches[1]);
  if (!row.ratio || history.repetition_variance > 0 || launches >= enough_launches || variances.empty()) return false;
  const double variance = variances[launches <= very_few_launches ? variances.size() * 3 / 4 : variances.size() / 3];
  const Estimate change{.centre = std::abs(std::log(*row.ratio)),
                        .standard_error = std::sqrt(variance * weight_of(row.launches)),
                        .degrees_of_freedom = many_degrees};
  return !is_faster(change, {.risk = risk});
}

std::array<std::size_t, 2> most_launches(const Evidence& evidence) {
  std::array<std::size_t, 2> most{};
  for (const History& history : evidence.histories()) {
    for (const Side side : {baseline_side, candidate_side})
      most.at(side) = std::max(most.at(side), history.sides.at(side).seconds.size() + history.sides.at(side).failures);
  }
  return most;
}

void excuse_traded_time(Comparison& comparison) {
  const auto loss = [](const ComparedRow& row) { return row.seconds[candidate_side] - row.seconds[baseline_side]; };
  double wall_loss = -HUGE_VAL;
  for (const ComparedRow& row : comparison.rows) {
    if (row.subject == Subject::wall && row.ratio) wall_loss = std::max(wall_loss, loss(row));
  }
  for (ComparedRow& row : comparison.rows) {
    if (!row.fails || !may_trade_time(row.subject) || std::isinf(wall_loss) || wall_loss >= loss(row) / 2) continue;
    row.fails = false;
    row.add_note("the wall time has not grown with it");
  }
}

// So that a pass is not taken for proof: what the launches were too few to judge.
void warn_of_little_evidence(Comparison& comparison, bool is_gate) {
  const char* advice = is_gate ? "Give a larger --budget" : "Give five or more a side";
  std::size_t compared = 0;
  std::size_t single = 0;
  const ComparedRow* suspect = nullptr;
  for (const ComparedRow& row : comparison.rows) {
    if (!row.ratio) continue;
    ++compared;
    single += row.interval ? 0 : 1;
    const bool is_suspect =
        row.outcome == Outcome::inconclusive && !row.is_undecided && *row.ratio > 1 + comparison.criteria.threshold &&
        (row.interval ? row.interval->low > 1 + comparison.criteria.threshold : *row.ratio >= eye_catching_ratio);
    if (is_suspect && (suspect == nullptr || row.ratio > suspect->ratio)) suspect = &row;
  }
  if (single > 0) {
    comparison.warnings.push_back(fmt::format(
        "{}one launch a side cannot show how much launches differ, which is usually far more than repetitions do; so "
        "there are no intervals, and only a gross change gets a verdict. {}",
        single < compared ? fmt::format("for {} of the {} benchmarks, ", single, compared) : "", advice));
  }
  if (suspect != nullptr) {
    comparison.warnings.push_back(
        fmt::format("'{}' took {:.3g} times as long, which {} and {} launches cannot tell from chance", suspect->name,
                    suspect->ratio.value_or(0), suspect->launches[0], suspect->launches[1]));
  }
}

}  // namespace

int Comparison::status() const {
  if (std::ranges::any_of(rows, &ComparedRow::fails)) return 1;
  if (std::ranges::none_of(rows, [](const ComparedRow& row) { return row.ratio.has_value(); })) return 2;
  return !criteria.allows_undecided && std::ranges::any_of(rows, &ComparedRow::is_undecided) ? 3 : 0;
}

Comparison make_comparison(const Evidence& evidence, const Criteria& criteria, std::vector<ComparedRow> rows,
                           const BudgetForRounds& budget_for) {
  Comparison comparison{.criteria = criteria,
                        .launches = most_launches(evidence),
                        .rows = std::move(rows),
                        .warnings = evidence.machine_warnings()};
  std::ranges::copy(evidence.launch_warnings(), std::back_inserter(comparison.warnings));
  excuse_traded_time(comparison);
  mark_undecided(evidence, budget_for, comparison);
  hold_figure_against_wall(evidence, comparison);
  warn_of_little_evidence(comparison, budget_for != nullptr);
  return comparison;
}

Comparison compare(const Evidence& evidence, const Criteria& criteria) {
  const double risk = false_alarm_rate / evidence.tests();
  const std::vector<double> variances = launch_variances(evidence);
  std::vector<ComparedRow> rows;
  for (const History& history : evidence.histories()) {
    ComparedRow& row = rows.emplace_back(judge(history, criteria, Design::independent, risk));
    if (is_within_common_noise(history, row, variances, risk)) row = judge(history, criteria, Design::independent, 0);
  }
  return make_comparison(evidence, criteria, std::move(rows), nullptr);
}

}  // namespace teamtune
