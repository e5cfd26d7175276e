#include "compare/gate.hpp"

#include <algorithm>
#include <random>
#include <teamtune/errors.hpp>

#include "compare/judge.hpp"
#include "compare/own_figure.hpp"
#include "compare/renames.hpp"

namespace teamtune {
namespace {

// A benchmark with a fast and a slow mode can draw the slow one on one side a few times running.
constexpr double first_look = 8;
constexpr std::size_t rounds_for_minor_rows = 12;
// Once the gate has failed, these give the other rows that are as clear the time to get their verdicts.
constexpr std::size_t rounds_after_failure = 3;

// The share of a row's risk for the look after `pairs` pairs. The shares add up to a half, which leaves the other half
// for one last look when the budget ends.
double share_of_risk(double pairs) { return pairs < first_look ? 0 : first_look / (pairs * (pairs + 1)) / 2; }

class Gate {
 public:
  explicit Gate(const GatePlan& plan) : plan_(plan), evidence_(plan.wanted), random_(plan.seed) {}

  Comparison run() {
    while (rounds_ == 0 || round_seconds_ < plan_.seconds_left()) {
      const double before = plan_.seconds_left();
      if (!play_round()) break;
      round_seconds_ = before - plan_.seconds_left();
      spent_seconds_ += round_seconds_;
      const std::size_t undecided = look();
      plan_.on_round(rounds_, undecided);
      if (undecided == 0 || (failed_in_round_ > 0 && rounds_ >= failed_in_round_ + rounds_after_failure)) break;
    }
    return conclude();
  }

 private:
  // False when there can be no more. The order is drawn, so that going first favours neither side; only in the first
  // round does the baseline lead, to show how long a launch should take.
  bool play_round() {
    const bool swapped = rounds_ > 0 && random_() % 2 == 1;
    std::array<LaunchResults, 2> results;
    for (const Side side : {swapped ? candidate_side : baseline_side, swapped ? baseline_side : candidate_side}) {
      Attempt attempt = plan_.launch(side, selectors_);
      overrun_ = attempt.overrun;
      if (!attempt.results && rounds_ == 0 && attempt.failure.empty())
        throw InputError("the budget ended before each command had run once; give a larger --budget" +
                         (overrun_.empty() ? "" : ": " + overrun_));
      if (!attempt.results && rounds_ == 0 && side == baseline_side)
        throw InputError("the baseline command failed: " + attempt.failure);
      if (!attempt.failure.empty()) evidence_.add_command_failure(side, attempt.failure);
      if (!attempt.results && rounds_ == 0) evidence_.add(baseline_side, results[baseline_side]);
      if (!attempt.results) return false;
      results.at(side) = std::move(*attempt.results);
    }
    pair_renamed_kernels(results);
    for (const Side side : {baseline_side, candidate_side}) evidence_.add(side, results.at(side));
    ++rounds_;
    return true;
  }

  // Decides what can be decided, chooses what to run next, and returns how many rows that is for.
  std::size_t look() {
    const double risk = false_alarm_rate / evidence_.tests();
    decided_.resize(evidence_.histories().size());
    std::set<std::string> open;
    std::size_t undecided = 0;
    for (std::size_t i = 0; i < decided_.size(); ++i) {
      const History& history = evidence_.histories()[i];
      if (decided_[i]) continue;
      if (history.subject == Subject::wall_behind_figure && !figure_says_faster_than_wall(evidence_, plan_.criteria))
        continue;
      const auto pairs =
          std::min(history.sides[baseline_side].seconds.size(), history.sides[candidate_side].seconds.size());
      ComparedRow row =
          judge(history, plan_.criteria, Design::paired, risk * share_of_risk(static_cast<double>(pairs)));
      const bool is_certain = row.fails && rounds_ >= fewest_rounds &&
                              (!row.ratio || (row.outcome == Outcome::slower && pairs >= fewest_rounds));
      if (is_certain && failed_in_round_ == 0) failed_in_round_ = rounds_;
      if (!row.ratio && (!row.fails || is_certain)) continue;
      // A row that fails now and then on both sides may yet prove slower.
      if (pairs >= fewest_rounds && row.outcome != Outcome::inconclusive && row.outcome != Outcome::error) {
        decided_[i] = std::move(row);
      } else if (!history.minor || rounds_ < rounds_for_minor_rows) {
        ++undecided;
        if (!history.selector.empty()) open.insert(history.selector);
      }
    }
    selectors_.assign(open.begin(), open.end());
    return undecided;
  }

  Comparison conclude() {
    const double risk = false_alarm_rate / evidence_.tests() / 2;
    decided_.resize(evidence_.histories().size());
    std::vector<ComparedRow> rows;
    for (std::size_t i = 0; i < decided_.size(); ++i) {
      // A decided row may have run again beside others, and its failures then still count.
      ComparedRow row = judge(evidence_.histories()[i], plan_.criteria, Design::paired, risk);
      rows.push_back(decided_[i] && row.outcome != Outcome::error ? *decided_[i] : std::move(row));
    }
    Comparison comparison = make_comparison(evidence_, plan_.criteria, std::move(rows), [&](std::size_t rounds) {
      return spent_seconds_ + (round_seconds_ * static_cast<double>(std::max(rounds, rounds_ + 1) - rounds_));
    });
    if (!overrun_.empty()) comparison.warnings.push_back(overrun_);
    return comparison;
  }

  const GatePlan& plan_;
  Evidence evidence_;
  std::mt19937_64 random_;
  std::size_t rounds_ = 0;
  /// Zero until a regression is certain.
  std::size_t failed_in_round_ = 0;
  double round_seconds_ = 0;
  double spent_seconds_ = 0;
  std::string overrun_;
  std::vector<std::string> selectors_;
  std::vector<std::optional<ComparedRow>> decided_;
};

}  // namespace

Comparison run_gate(const GatePlan& plan) { return Gate(plan).run(); }

}  // namespace teamtune
