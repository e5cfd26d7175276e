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

std::string why_no_ratio(const Comparison& comparison) {
  const auto failed = std::ranges::find_if(comparison.rows, &ComparedRow::fails);
  return failed != comparison.rows.end() ? "it " + failed->note : "no row that is asked for has a time at both commits";
}

class Bisector {
 public:
  explicit Bisector(const BisectPlan& plan) : plan_(plan) {}

  Bisection run() {
    const std::vector<std::string> line = plan_.line(plan_.good, plan_.bad);
    found_.ends = plan_.gate({.commits = {plan_.good, plan_.bad}, .threshold = plan_.threshold});
    if (!clearest(found_.ends.rows))
      throw InputError("--bad cannot be compared with --good: " + why_no_ratio(found_.ends));
    found_.loss = loss_in(found_.ends);
    if (!found_.loss) return std::move(found_);
    for (const ComparedRow& row : found_.ends.rows) {
      if (has_slowed(row) && row.baseline_name.empty()) slow_rows_.push_back(row.name);
    }
    // A loss that was wholly undone is not why the bad commit is slow, so the search starts again from there.
    std::optional<ComparedRow> loss = found_.loss;
    for (Line rest = line; loss;) {
      found_.steps.clear();
      found_.earlier_loss.reset();
      find_steps(rest, *loss, "");
      std::ranges::reverse(found_.steps);
      loss = look_past_last_step(rest);
    }
    return std::move(found_);
  }

 private:
  // Where the step's loss was undone and another came later: that one, and `line` then starts where it was undone.
  std::optional<ComparedRow> look_past_last_step(Line& line) {
    const SlowCommit& step = found_.steps.back();
    const Line after(std::ranges::find(line, step.on_line()), line.end());
    if (!step.is_confirmed() || after.size() < 2) return std::nullopt;
    const Comparison comparison =
        plan_.gate({.commits = {after.front(), after.back()}, .threshold = plan_.threshold, .rows = slow_rows_});
    found_.later_loss = loss_in(comparison);
    const auto row = std::ranges::find(comparison.rows, step.loss.value_or(ComparedRow()).name, &ComparedRow::name);
    if (row == comparison.rows.end() || row->outcome != Outcome::faster) return std::nullopt;

    const double gain = std::pow(row->ratio.value_or(1), -slow_share) - 1;
    const Line rest = after.subspan(
        narrow(after, [&](const std::string& commit) { return is_slow({commit, after.front()}, *row, gain); })[1]);
    const auto later =
        loss_between(line.front(), rest.front()) ? std::nullopt : loss_between(rest.front(), rest.back());
    found_.undone.push_back({.slow_commit = step.commit, .mended_by = rest.front(), .is_whole = later.has_value()});
    line = rest;
    if (later) found_.later_loss.reset();
    return later;
  }

  std::optional<ComparedRow> loss_between(const std::string& before, const std::string& after) const {
    if (before == after) return std::nullopt;
    return loss_in(plan_.gate({.commits = {before, after}, .threshold = plan_.threshold, .rows = slow_rows_}));
  }

  // Whether the second is slower. A gate that ends without a verdict leaves only its ratio to go by. Throws InputError.
  bool is_slow(const std::array<std::string, 2>& commits, const ComparedRow& loss, double threshold) const {
    GateQuestion question{.commits = commits, .threshold = threshold};
    if (loss.baseline_name.empty()) question.rows = {loss.name};
    const Comparison comparison = plan_.gate(question);
    const auto row = clearest(comparison.rows);
    if (!row) throw InputError(why_no_ratio(comparison));
    return has_slowed(*row) || (row->outcome != Outcome::same && row->ratio > 1 + threshold);
  }

  // The last commit that has not changed, and the first that has. Only skipped ones are between them.
  std::array<std::size_t, 2> narrow(Line line, const std::function<bool(const std::string&)>& has_changed) {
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
      try {
        ends.at(has_changed(line[next]) ? 1 : 0) = next;
      } catch (const InputError& error) {
        plan_.on_skip(line[next], error.what());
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
        if (const auto loss = loss_between(fork, end)) find_steps(plan_.line(fork, end), *loss, step.on_line());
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
      const auto [good, bad] =
          narrow(line, [&](const std::string& commit) { return is_slow({line.front(), commit}, loss, threshold); });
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
