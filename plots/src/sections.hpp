#pragma once

// The HTML of the report's parts.

#include <cstddef>
#include <string>

#include "charts.hpp"

namespace teamtune::plots {

/// Default against best for the most notable problems of each workload, in the order of `outline`.
std::string answer_table(const std::vector<WorkloadResults>& outline);

/// The same for all the problems of one series.
std::string problem_table(const Series& series);

/// The same for one problem, with both configs.
std::string problem_answer(const Result& result);

/// The attributes by which the page's script sorts a workload's parts.
std::string sort_keys(const WorkloadResults& workload);

/// The attribute by which the script finds a problem.
std::string search_words(const Result& result);

std::string machine_table(const std::vector<ReportedRun>& runs);

/// The configs that got no time, grouped by their reason, with failures before those that were skipped. It names up to
/// `max_configs` of them, from as many reasons as it can. Empty when all have a time.
std::string failure_table(const ProblemRecord& record, std::size_t max_configs);

/// The sentences that the page starts with: what gained most, what went wrong and what is undecided.
std::string lead(const std::vector<const Result*>& all);

}  // namespace teamtune::plots
