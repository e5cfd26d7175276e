#pragma once

// What tuning did for a whole program and for each of its sites, for the terminal and the report alike.

#include <optional>
#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "table/table.hpp"

namespace teamtune {

/// One site at one size.
struct SiteOutcome {
  ProblemId id;
  /// Null for one that was never tuned.
  const ProblemRecord* record = nullptr;
  std::optional<Entry> entry{};
  /// In a plain run, as the mean of its processes. Both are zero when no survey has timed it.
  double launches = 0;
  double seconds = 0;
  /// Why it runs as it is written; empty for a winner.
  std::string why_left_alone{};

  bool has_winner() const { return why_left_alone.empty(); }
  bool has_withheld() const { return entry && entry->withheld; }
  /// Estimates for one run: what its winner saves, and what its withheld config would save beyond that.
  double saved_seconds() const;
  double withheld_seconds() const;
  /// Its file and line; empty where they are not known.
  std::string source() const;
};

struct TunedProgram {
  std::string name;
  std::string command;
  const Machine* machine = nullptr;
  /// None until whole runs have timed the winners that the table has now.
  std::optional<ProgramProof> proof{};
  /// Null for a command that has no sites, and where the journal has no such line.
  const ProgramSurvey* survey = nullptr;
  /// The largest saving first, then the longest time.
  std::vector<SiteOutcome> sites{};
};

/// One for each command and machine. They point into the journal.
std::vector<TunedProgram> tuned_programs(const Journal& journal);

}  // namespace teamtune
