#include "run/command/figure_check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <teamtune/errors.hpp>

#include "compare/own_figure.hpp"
#include "measure/speedup.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr Significance clear_change{.risk = 0.025, .margin = 0.05};
// Starting a process varies by about this much.
constexpr double clear_seconds = 0.01;

}  // namespace

void FigureCheck::add(const RunTimes& one, const RunTimes& other) {
  for (std::size_t side = 0; const RunTimes& run : {one, other}) {
    is_bare_number_ = is_bare_number_ && run.is_bare_number;
    figures_.at(side).push_back(run.seconds);
    walls_.at(side++).push_back(run.wall_seconds);
  }
}

bool FigureCheck::is_suspect() const {
  if (!is_bare_number_ || walls_[0].empty()) return false;
  const std::array figures{median(figures_[0]), median(figures_[1])};
  const std::array walls{median(walls_[0]), median(walls_[1])};
  const std::size_t quick = walls[0] < walls[1] ? 0 : 1;
  const double by_figure = figures.at(quick) / figures.at(1 - quick);
  const double by_wall = walls.at(quick) / walls.at(1 - quick);
  if (!says_faster_than(by_wall, by_figure, clear_change.margin) || std::abs(walls[0] - walls[1]) < clear_seconds)
    return false;
  // A config may really trade a longer start-up for a shorter loop, and leaving start-up out is what the figure is for.
  // But such a figure fits into the run, and has no reason to mirror its wall time, in which start-up dilutes a change.
  constexpr double least_mirrored = 0.4;
  constexpr double most_mirrored = 1.3;
  const bool fits = is_rate_ || (figures[0] <= walls[0] && figures[1] <= walls[1]);
  const double mirrored = -std::log(by_wall) / std::log(by_figure);
  return !fits || (mirrored > least_mirrored && mirrored < most_mirrored);
}

void FigureCheck::require_right_way_up() const {
  constexpr std::size_t fewest_pairs = 3;
  if (walls_[0].size() < fewest_pairs || !is_suspect()) return;
  const std::size_t quick = median(walls_[0]) < median(walls_[1]) ? 0 : 1;
  const std::size_t slow = 1 - quick;
  const auto speedup = [&](const auto& times) {
    return estimate_speedup({times.at(slow), Trim::disturbed}, {times.at(quick), Trim::disturbed});
  };
  if (!is_faster(speedup(walls_), clear_change) || !is_slower(speedup(figures_), clear_change)) return;
  throw InputError(fmt::format("{} makes a run of {} better than one of {}. That figure is {}, and if {}",
                               is_rate_ ? "--rate-from" : "--time-from", format_seconds(median(walls_.at(slow))),
                               format_seconds(median(walls_.at(quick))), likely_misreading(is_rate_),
                               is_rate_ ? "not, tune on a longer input" : "it is a time, give its --time-unit"));
}

}  // namespace teamtune
