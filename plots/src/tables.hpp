#pragma once

// The page's HTML tables.

#include <string>

#include "series.hpp"

namespace teamtune::plots {

/// Default against best for each workload, whose name links to the element with `anchor_of` its index.
std::string answer_table(const std::vector<WorkloadResults>& workloads);
std::string anchor_of(std::size_t workload);

/// The same for all the problems of one series.
std::string problem_table(const Series& series);

/// The configs that were wrong, crashed or timed out; empty when none did.
std::string failure_table(const ProblemRecord& record);

std::string machine_table(const std::vector<ReportedRun>& runs);

}  // namespace teamtune::plots
