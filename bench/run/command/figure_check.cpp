#include "run/command/figure_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <teamtune/errors.hpp>

#include "measure/verdict.hpp"
#include "support/text.hpp"

namespace teamtune {
namespace {

constexpr double clear_margin = 0.05;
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
  const double by_figure = std::log(figures[0] / figures[1]);
  const double by_wall = std::log(walls[0] / walls[1]);
  if (by_figure * by_wall > 0 || std::min(std::abs(by_figure), std::abs(by_wall)) < clear_margin ||
      std::abs(walls[0] - walls[1]) < clear_seconds)
    return false;
  // A config may really trade a longer start-up for a shorter loop, and leaving start-up out is what the figure is for.
  // But such a figure fits into the run, and has no reason to mirror its wall time, in which start-up dilutes a change.
  constexpr double least_mirrored = 0.4;
  constexpr double most_mirrored = 1.3;
  const bool fits = is_rate_ || (figures[0] <= walls[0] && figures[1] <= walls[1]);
  return !fits || (-by_wall / by_figure > least_mirrored && -by_wall / by_figure < most_mirrored);
}

void FigureCheck::require_right_way_up() const {
  constexpr std::size_t fewest_pairs = 3;
  if (walls_[0].size() < fewest_pairs || !is_suspect()) return;
  const std::size_t quick = median(walls_[0]) < median(walls_[1]) ? 0 : 1;
  const std::size_t slow = 1 - quick;
  if (!really_beats(walls_.at(quick), walls_.at(slow), 2, clear_margin) ||
      !really_beats(figures_.at(slow), figures_.at(quick), 2, clear_margin))
    return;
  throw InputError(fmt::format(
      "{} makes a run of {} better than one of {}. That figure is likely {}", is_rate_ ? "--rate-from" : "--time-from",
      format_seconds(median(walls_.at(slow))), format_seconds(median(walls_.at(quick))),
      is_rate_ ? "a time; if so, give --time-from, and if not, tune on a longer input"
               : "a rate; if so, give --rate-from, and if it is a time, give its --time-unit"));
}

}  // namespace teamtune
