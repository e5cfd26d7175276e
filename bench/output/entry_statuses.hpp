#pragma once

#include <teamtune/lookup.hpp>

#include "journal/journal.hpp"

namespace teamtune {

/// What `check` has found for one problem.
struct StatusLine {
  std::string word;
  std::string text;
};

StatusLine status_line(const TableRow& entry, const ProblemRecord& record, const Machine& machine, double threshold,
                       const std::string& turned_down = {});

/// Returns 1 when one is stale, 3 when one could not be judged, and otherwise 0.
int print_statuses(const std::vector<StatusLine>& lines);

/// A problem that an application met, and the table's entry for it.
struct JudgedEntry {
  const TableRow* entry;
  ProblemId id;
  /// Why the entry is stale, whatever its time is.
  std::string fault{};
  /// Why `tune` would not take the config that is the fastest alone.
  std::string turned_down{};
};

struct CheckedSites {
  std::vector<JudgedEntry> judged;
  /// The table's entries for the sites that were to be checked.
  std::vector<const TableRow*> wanted;
  /// Whether the table may be for other commands too, so that it is no fault if this one leaves a site out.
  bool may_serve_others = false;
  double threshold = 0;
};

/// As `print_statuses`, for each problem that the application met and each of the table's sites that it did not.
int print_site_statuses(const CheckedSites& sites, const Journal& journal);

}  // namespace teamtune
