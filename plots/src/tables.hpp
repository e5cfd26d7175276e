#pragma once

// The page's HTML tables.

#include <string>

#include "outline.hpp"

namespace teamtune::plots {

/// Default against best for the most notable problems of each workload, in the order of `outline`.
std::string answer_table(const std::vector<WorkloadCharts>& outline);

/// The same for all the problems of one series.
std::string problem_table(const SeriesCharts& drawn);

/// The same for one problem, with both configs.
std::string problem_answer(const Result& result);

/// The attributes by which the page's script sorts a workload's parts.
std::string sort_keys(const WorkloadResults& workload);

/// The attribute by which the script finds a problem.
std::string search_words(const Result& result);

std::string machine_table(const std::vector<ReportedRun>& runs);

}  // namespace teamtune::plots
