#include "compare/own_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace teamtune {
namespace {

// Past the end when there is none.
std::size_t position_of(const Evidence& evidence, Subject subject) {
  return std::ranges::find(evidence.histories(), subject, &History::subject) - evidence.histories().begin();
}

std::size_t position_of_wall(const Evidence& evidence) {
  return std::min(position_of(evidence, Subject::wall), position_of(evidence, Subject::wall_behind_figure));
}

bool looks_faster_than(const ComparedRow& one, const ComparedRow& other, const Criteria& criteria) {
  return says_faster_than(one.ratio.value_or(1), other.ratio.value_or(1), criteria.threshold);
}

}  // namespace

bool says_faster_than(double ratio, double other_ratio, double threshold) {
  return ratio < 1 / (1 + threshold) && other_ratio > 1 + threshold;
}

std::string likely_misreading(bool is_rate) {
  return is_rate ? "likely a time; if so, give --time-from" : "likely a rate; if so, give --rate-from";
}

bool figure_says_faster_than_wall(const Evidence& evidence, const Criteria& criteria) {
  const std::size_t figure = position_of(evidence, Subject::figure);
  const std::size_t wall = position_of_wall(evidence);
  if (std::max(figure, wall) == evidence.histories().size()) return false;
  const auto row = [&](std::size_t at) { return judge(evidence.histories()[at], criteria, Design::paired, 0); };
  return looks_faster_than(row(figure), row(wall), criteria);
}

void hold_figure_against_wall(const Evidence& evidence, Comparison& comparison) {
  auto& rows = comparison.rows;
  const std::size_t figure_at = position_of(evidence, Subject::figure);
  const std::size_t wall_at = position_of_wall(evidence);
  if (wall_at == rows.size()) return;
  bool fails_figure = false;
  if (figure_at < rows.size()) {
    const ComparedRow& figure = rows[figure_at];
    const ComparedRow& wall = rows[wall_at];
    fails_figure = looks_faster_than(figure, wall, comparison.criteria) && (wall.fails || wall.is_undecided);
    const bool clears_figure = looks_faster_than(wall, figure, comparison.criteria) &&
                               (figure.fails || figure.is_undecided) && wall.outcome == Outcome::faster;
    if (fails_figure || clears_figure) {
      comparison.warnings.push_back(fmt::format(
          "the program's figure says {}, and its wall time says {}. The figure is {}. If not, time has moved {} the "
          "part of the run that it measures",
          fails_figure ? "faster" : "slower", fails_figure ? "slower" : "faster",
          likely_misreading(figure.name == own_rate_row), fails_figure ? "out of" : "into"));
    }
  }
  if (evidence.histories()[wall_at].subject == Subject::wall_behind_figure && !fails_figure)
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(wall_at));
}

}  // namespace teamtune
