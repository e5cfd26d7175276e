#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

/// One results folder. The journal must outlive it.
struct ReportedRun {
  std::string name;
  /// Its path as a word of a shell command.
  std::string folder_in_shell;
  const Journal* journal;
};

/// False for a build made without npm, whose pages load Vega from a CDN.
bool report_works_offline();

/// One HTML page.
void write_report(std::ostream& out, const std::vector<ReportedRun>& runs);

/// One row for each measurement.
void write_csv(std::ostream& out, const std::vector<ReportedRun>& runs);

/// One row for each sample.
void write_samples_csv(std::ostream& out, const std::vector<ReportedRun>& runs);

struct SpecFile {
  /// Letters, digits and hyphens only.
  std::string name;
  std::string text;
};

/// The Vega-Lite spec of each chart in the report, with its data.
std::vector<SpecFile> chart_specs(const std::vector<ReportedRun>& runs);

}  // namespace teamtune
