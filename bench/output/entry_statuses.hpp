#pragma once

#include <teamtune/lookup.hpp>

#include "journal/journal.hpp"

namespace teamtune {

/// What `check` has found for one problem.
struct StatusLine {
  std::string word;
  std::string text;
};

StatusLine status_line(const TableRow& entry, const ProblemRecord& record, const Machine& machine, double threshold);

/// Returns 1 when one is stale, 3 when one could not be judged, and otherwise 0.
int print_statuses(const std::vector<StatusLine>& lines);

}  // namespace teamtune
