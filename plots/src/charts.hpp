#pragma once

// The charts of a report.

#include "series.hpp"

namespace teamtune::plots {

/// The most problems of one series in the opening table.
inline constexpr std::size_t most_opening_problems = 6;

/// `group_results` with every chart in its place. However large the runs, there are few enough to open at once.
std::vector<WorkloadResults> outline_of(const std::vector<ReportedRun>& runs);

// Of one problem's configs. The heat map is over the axes that its roles name for a grid.
MaybeChart heat_map(const Result& result);
MaybeChart axis_effects(const Result& result);
MaybeChart spare_costs(const Result& result);
MaybeChart search_progress(const Result& result);

// Of one MPI problem.
MaybeChart stage_times(const Result& result);
MaybeChart hidden_communication(const Result& result);

/// Of an MPI workload across message sizes.
std::vector<Chart> curve_charts(const Series& series);

// Across one workload's problems.
MaybeChart winners_by_problem(const Series& series);
MaybeChart machines_side_by_side(const WorkloadResults& workload);
MaybeChart times_by_run(const Series& series);

}  // namespace teamtune::plots
