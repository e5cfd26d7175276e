#include "compare/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <teamtune/errors.hpp>

namespace teamtune {
namespace {

using Line = std::span<const std::string>;

// A commit with this share of a loss counts as slow. It is no half or third, where equal steps would make a close call.
constexpr double slow_share = 0.4;

bool has_slowed(const ComparedRow& row) { return row.fails && row.outcome == Outcome::slower; }

// The one that is surest to be large. A kernel whose label has changed cannot be asked for by name.
std::optional<ComparedRow> clearest(std::vector<ComparedRow> rows) {
  std::erase_if(rows, [](const ComparedRow& row) { return !row.ratio; });
  if (rows.empty()) return std::nullopt;
  return std::ranges::max(rows, {}, [](const ComparedRow& row) {
    return std::tuple(has_slowed(row), row.baseline_name.empty(), row.interval ? row.interval->low : *row.ratio);
  });
}

std::optional<ComparedRow> loss_in(const Comparison& comparison) {
  auto row = clearest(comparison.rows);
  return row && has_slowed(*row) ? row : std::nullopt;
}

class Bisector {
 public:
  explicit Bisector(const BisectPlan& plan) : plan_(plan) {}

  Bisection run() {
    const std::vector<std::string> line = plan_.line(plan_.good, plan_.bad);
    found_.ends = plan_.gate({.commits = {plan_.good, plan_.bad}, .threshold = plan_.threshold});
    found_.loss = loss_in(found_.ends);
    if (!found_.loss) return std::move(found_);
    for (const ComparedRow& row : found_.ends.rows) {
      if (has_slowed(row) && row.baseline_name.empty()) slow_rows_.push_back(row.name);
    }
    find_steps(line, *found_.loss, "");
    std::ranges::reverse(found_.steps);
    const SlowCommit& last = found_.steps.back();
    if (last.is_confirmed()) found_.later_loss = loss_between(last.merge.empty() ? last.commit : last.merge, plan_.bad);
    return std::move(found_);
  }

 private:
  std::optional<ComparedRow> loss_between(const std::string& before, const std::string& after) const {
    if (before == after) return std::nullopt;
    return loss_in(plan_.gate({.commits = {before, after}, .threshold = plan_.threshold, .rows = slow_rows_}));
  }

  // Null when the commit cannot be judged. A gate that ends without a verdict leaves only its ratio to go by.
  std::optional<bool> is_slow(const std::string& base, const std::string& commit, const ComparedRow& loss,
                              double threshold) const try {
    GateQuestion question{.commits = {base, commit}, .threshold = threshold};
    if (loss.baseline_name.empty()) question.rows = {loss.name};
    const Comparison comparison = plan_.gate(question);
    if (const auto row = clearest(comparison.rows))
      return has_slowed(*row) || (row->outcome != Outcome::same && row->ratio > 1 + threshold);
    const auto failed = std::ranges::find_if(comparison.rows, &ComparedRow::fails);
    throw InputError(failed != comparison.rows.end() ? "it " + failed->note : "it has no time for " + loss.name);
  } catch (const InputError& error) {
    plan_.on_skip(commit, error.what());
    return std::nullopt;
  }

  // The last commit that is not slow, and the first that is. Only skipped ones are between them.
  std::array<std::size_t, 2> narrow(Line line, const ComparedRow& loss, double threshold) {
    std::array<std::size_t, 2> ends{0, line.size() - 1};
    while (true) {
      // Commits that do not build come in runs, so the next is far from those that were skipped.
      std::size_t widest = 1;
      std::size_t next = 0;
      for (std::size_t from = ends[0], to = from + 1; to <= ends[1]; ++to) {
        if (to < ends[1] && !skipped_.contains(line[to])) continue;
        if (to - from > widest) next = from + ((widest = to - from) / 2);
        from = to;
      }
      if (next == 0) return ends;
      if (const auto slow = is_slow(line.front(), line[next], loss, threshold)) {
        ends.at(*slow ? 1 : 0) = next;
      } else {
        skipped_.insert(line[next]);
      }
    }
  }

  SlowCommit confirm(Line line, const ComparedRow& loss, const std::string& merge) const {
    constexpr double most_of_it = 0.6;
    SlowCommit step{.commit = line.back(),
                    .before = line.front(),
                    .skipped = {line.begin() + 1, line.end() - 1},
                    .comparison = plan_.gate({.commits = {line.front(), line.back()}, .threshold = plan_.threshold}),
                    .loss = {},
                    .merge = merge};
    std::vector<ComparedRow> rows = step.comparison.rows;
    std::erase_if(rows, [&](const ComparedRow& row) {
      return !slow_rows_.empty() && std::ranges::count(slow_rows_, row.name) == 0;
    });
    step.loss = clearest(std::move(rows));
    step.is_large =
        step.loss && (has_slowed(*step.loss) || (step.is_confirmed() && step.loss->name == loss.name &&
                                                 step.loss->ratio > std::pow(loss.ratio.value_or(1), most_of_it)));
    return step;
  }

  // A merge is to blame only if none of its branches was slow by itself.
  void add_step(SlowCommit step) {
    const std::size_t count = found_.steps.size();
    for (const auto& [fork, end] : step.skipped.empty() ? plan_.merged_branches(step.commit, step.before)
                                                        : std::vector<std::array<std::string, 2>>()) {
      try {
        if (const auto loss = loss_between(fork, end))
          find_steps(plan_.line(fork, end), *loss, step.merge.empty() ? step.commit : step.merge);
      } catch (const InputError& error) {
        plan_.on_skip(end, error.what());
      }
      if (found_.steps.size() > count && found_.steps.back().is_confirmed()) return;
      found_.steps.resize(count);
    }
    found_.steps.push_back(std::move(step));
  }

  // Adds them from the newest back. If the first search meets no large step, the second finds where the loss passes the
  // threshold. That also mends a search that noise has misled.
  void find_steps(Line line, const ComparedRow& loss, const std::string& merge) {
    std::optional<SlowCommit> step;
    for (const double threshold : {std::pow(loss.ratio.value_or(1), slow_share) - 1, plan_.threshold}) {
      const auto [good, bad] = narrow(line, loss, threshold);
      step = confirm(line.subspan(good, bad - good + 1), loss, merge);
      if (step->is_large) add_step(*step);
      if (const auto earlier = loss_between(line.front(), line[good])) {
        find_steps(line.first(good + 1), *earlier, merge);
        if (step->is_large && !found_.steps.back().is_confirmed()) {
          found_.steps.pop_back();
          found_.earlier_loss = earlier;
        }
        return;
      }
      if (step->is_large) return;
    }
    found_.steps.push_back(std::move(*step));
  }

  const BisectPlan& plan_;
  /// Of the ends. None where only renamed kernels are, and then all rows count.
  std::vector<std::string> slow_rows_;
  std::set<std::string> skipped_;
  Bisection found_;
};

}  // namespace

bool Bisection::has_several_steps() const {
  return steps.size() > 1 || later_loss || earlier_loss ||
         (!steps.empty() && steps.front().is_confirmed() && !steps.front().is_large);
}

int Bisection::status() const {
  if (!loss) return ends.status() == 3 ? 3 : 1;
  return steps.front().is_confirmed() && steps.front().skipped.empty() ? 0 : 3;
}

Bisection bisect(const BisectPlan& plan) { return Bisector(plan).run(); }

}  // namespace teamtune
