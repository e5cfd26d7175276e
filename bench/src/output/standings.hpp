#pragma once

#include <teamtune/journal.hpp>

#include "plan/plan.hpp"

namespace teamtune {

/// What `check` has found for one problem.
struct StandingLine {
  std::string word;
  std::string text;
};

StandingLine standing_line(const TableRow& entry, const ProblemRecord& record, const Machine& machine,
                           double threshold);
std::vector<StandingLine> standing_lines(const Plan& plan, const Journal& journal);

/// Returns 1 when one is stale, 3 when one could not be judged, and otherwise 0.
int print_standings(const std::vector<StandingLine>& lines);

}  // namespace teamtune
