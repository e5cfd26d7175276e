#pragma once

#include <cstdint>
#include <string>

#include "journal/journal.hpp"

namespace teamtune {

/// What has become of a table's winner.
struct EntryStatus {
  enum class Kind { holds, stale, unknown };

  Kind kind;
  std::string detail;
};

/// Stale when the winner no longer runs correctly, or when a finalist really beats it by more than `threshold`.
/// `turned_down` says why `tune` would not take the fastest finalist, and then only the default counts as a rival.
EntryStatus entry_status_of(const Settings& winner, const ProblemRecord& record, double threshold,
                            const std::string& turned_down = {});

}  // namespace teamtune
