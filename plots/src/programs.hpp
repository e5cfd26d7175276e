#pragma once

// The part of a report that is about whole programs.

#include <map>
#include <string>
#include <vector>

#include "journal/tuned_program.hpp"
#include "series.hpp"

namespace teamtune::plots {

struct ReportedProgram {
  TunedProgram tuned;
  const ReportedRun* run;
  std::string hardware;
  /// Its id in the page.
  std::string anchor{};
};

/// Of several runs of one command on one machine, the newest that got to whole runs.
std::vector<ReportedProgram> programs_in(const std::vector<ReportedRun>& runs);

/// The time before and after: in large for one program, and as a table for several.
std::string program_headlines(const std::vector<ReportedProgram>& programs);

/// For each program with sites, their tables and the commands to run next.
std::string program_sections(const std::vector<ReportedProgram>& programs, const std::vector<const Result*>& results,
                             bool names_machines);

/// The tables of one program's sites, each with what must be said of it. Empty where no site belongs in it.
class SiteTables {
 public:
  /// The rows link to the panels of those `results` that are theirs.
  SiteTables(const ReportedProgram& program, const std::vector<const Result*>& results);

  std::string savings() const;
  std::string left_alone() const;
  std::string openings() const;

 private:
  std::string row_start(const SiteOutcome& site) const;
  std::string head(std::string_view further_columns) const;
  std::string share_cells(const SiteOutcome& site) const;
  std::string winner_rows(const SiteOutcome& site, bool is_open) const;
  std::string totals() const;
  std::string share_of_run(double seconds) const;

  const TunedProgram& program_;
  std::string hardware_;
  std::map<const ProblemRecord*, const Result*> results_;
  double longest_seconds_ = 0;
};

}  // namespace teamtune::plots
