#include "output/bisect_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/stored_launch.hpp"
#include "support/escape.hpp"
#include "support/wording.hpp"

namespace teamtune {
namespace {

// As in "solve takes 1.310x as long (1.290 to 1.330)".
std::string loss_text(const ComparedRow& row) {
  return fmt::format("{} takes {}x as long{}", printable(row.name), short_ratio(row.ratio.value_or(1)),
                     row.interval ? " (" + short_interval(*row.interval) + ')' : "");
}

std::string without_loss(const Bisection& found, const BisectPlan& plan) {
  const std::string good = short_commit_name(plan.good);
  const std::string bad = short_commit_name(plan.bad);
  if (found.status() == 3)
    return fmt::format("It could not be decided whether {} is slower than {}; give a larger --budget.\n", bad, good);
  std::map<Outcome, std::size_t> counts;
  for (const ComparedRow& row : found.ends.rows) ++counts[row.outcome];
  const std::size_t apart = counts[Outcome::error] + counts[Outcome::missing];
  return fmt::format(
      "{}: nothing was found to be over {:g}% slower at {} than at {}.{}\n",
      counts[Outcome::faster] + apart > 0 ? "There is no loss to bisect" : "The two ends do not differ",
      100 * plan.threshold, bad, good,
      apart > 0 ? fmt::format(" But {} failed or went missing, and could not be compared.", counted(apart, "row"))
                : "");
}

}  // namespace

std::string gate_line(const GateQuestion& question, const Comparison& comparison) {
  const auto worst = std::ranges::max_element(
      comparison.rows, {}, [](const ComparedRow& row) { return std::pair(row.fails && row.ratio, row.ratio); });
  const bool has_ratio = worst != comparison.rows.end() && worst->ratio;
  return fmt::format("{} against {}: {}", short_commit_name(question.commits[candidate_side]),
                     short_commit_name(question.commits[baseline_side]),
                     has_ratio ? fmt::format("{}, in {}", loss_text(*worst), counted(worst->launches[0], "round"))
                               : "nothing to compare");
}

std::string bisect_summary(const Bisection& found, const BisectPlan& plan,
                           const std::function<std::string(const std::string&)>& subject_of) {
  if (!found.loss) return without_loss(found, plan);
  const auto named = [&](const std::string& hash) {
    return fmt::format("{} \"{}\"", short_commit_name(hash), printable(subject_of(hash)));
  };
  std::string text = fmt::format("From {} to {}, {}.\n", short_commit_name(plan.good), short_commit_name(plan.bad),
                                 loss_text(*found.loss));
  const SlowCommit& first = found.steps.front();
  if (!first.is_confirmed()) {
    return text + fmt::format(
                      "No one commit could be blamed. The search ended at {}, which is not clearly slower than the "
                      "commit before it.\nThe loss may have come in several small steps; if it is noise that hides it, "
                      "give a larger --budget.\n",
                      named(first.commit));
  }
  for (const UndoneLoss& undone : found.undone) {
    text += fmt::format("{} was slower, and {} made up for {}.\n", named(undone.slow_commit), named(undone.mended_by),
                        undone.is_whole ? "that" : "a part of that");
  }
  if (found.has_several_steps()) text += "The loss came in several steps.\n";
  if (found.earlier_loss)
    text += fmt::format("  Up to {}, in steps too small to place: {}\n", short_commit_name(first.before),
                        loss_text(*found.earlier_loss));
  for (const SlowCommit& step : found.steps) {
    text +=
        fmt::format("  {}{}: {} as at {}{}\n", named(step.commit),
                    step.merge.empty() ? "" : ", merged by " + short_commit_name(step.merge),
                    loss_text(step.loss.value_or(ComparedRow())),
                    step.skipped.empty() ? "its parent" : short_commit_name(step.before),
                    step.is_large ? "" : fmt::format(", which brings the loss to over {:g}%", 100 * plan.threshold));
    for (const std::string& skipped : step.skipped)
      text += fmt::format("    That may also be from {}, which was skipped\n", named(skipped));
  }
  if (found.later_loss) {
    text += fmt::format("  After that, {}; to find where, give --good {}\n", loss_text(*found.later_loss),
                        short_commit_name(found.steps.back().on_line()));
  }
  return text +
         (first.skipped.empty() ? "The first slow commit is\n" : "The first commit that is known to be slow is\n");
}

}  // namespace teamtune
