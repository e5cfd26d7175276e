#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <teamtune/report.hpp>
#include <vector>

#include "chart.hpp"
#include "journal/roles.hpp"
#include "table/ceiling.hpp"
#include "table/table.hpp"

namespace teamtune::plots {

/// One problem as one run measured it.
struct Result {
  const ProblemRecord* record;
  const Machine* machine;
  /// As its series has it.
  std::string hardware;
  Roles roles;
  std::optional<Entry> entry;
  /// The values that set it apart from the workload's other problems.
  std::string label;
  /// The run's date and name.
  std::string run;
  /// The run's place in time.
  std::size_t run_number;
  /// The answers to the same problem that it replaces, oldest first.
  std::vector<Result> earlier{};
  /// Its id in the page, which is made of names and so is the same in the next report.
  std::string anchor{};
  /// Of many problems, only some get a panel with charts.
  bool has_panel = false;
  /// Whether a program's tables have its row, so that the opening table need not.
  bool is_in_program = false;
  std::vector<Chart> charts{};
};

/// One workload on one kind of machine, whatever the build.
struct Series {
  std::string hardware;
  /// From all runs there, oldest first.
  std::vector<Ceiling> ceilings;
  /// The newest result for each problem, in order of size. One stopped short of an answer replaces none that has one.
  std::vector<Result> latest;
  std::vector<Chart> charts;

  std::size_t panels() const { return std::ranges::count_if(latest, &Result::has_panel); }
};

struct WorkloadResults {
  std::string name;
  /// The values that all of its problems share.
  std::string shared;
  /// Its place in the order of the runs.
  std::size_t number = 0;
  std::vector<Series> series;
  std::vector<Chart> charts;
};

std::vector<const ReportedRun*> oldest_first(const std::vector<ReportedRun>& runs);

/// In the order of the runs.
std::vector<WorkloadResults> group_results(const std::vector<ReportedRun>& runs);

/// The newest result of each problem of each series.
std::vector<const Result*> latest_results(std::span<const WorkloadResults> workloads);

/// A workload's id in the page, as in "/gemv".
std::string anchor_of(std::string_view workload);

/// The problems that gain most, the largest gain first. One with no correct default, or no answer, goes before them.
std::vector<const Result*> most_notable(const Series& series, std::size_t limit);

/// The largest speed-up that any of its problems showed, or else 1.
double largest_gain(const WorkloadResults& workload);

/// As in "2026-01-31 12:00".
std::string date_of(const ReportedRun& run);

/// As in "4 KiB", but "4097 B".
std::string exact_size(const Value& bytes);

/// As in "cols=2 message=4 KiB".
std::string problem_label(const Settings& problem, const Roles& roles);

}  // namespace teamtune::plots
