#pragma once

// The HTML of the report's parts.

#include <cstddef>
#include <string>

#include "charts.hpp"

namespace teamtune::plots {

/// Default against best for the most notable problems of each workload, in the order of `outline`. Empty when the
/// tables of programs have them all.
std::string answer_table(const std::vector<WorkloadResults>& outline, bool names_machines);

inline constexpr std::string_view time_columns =
    R"(<th class="n">Default<th class="n">Best<th class="n">Speed-up<th>95% interval)";
/// The cells under those.
std::string time_cells(const Entry& entry);

/// Its doubts, to follow a problem's name.
std::string doubt_note(const ProblemRecord& record, const std::optional<Entry>& entry);

/// To its panel, or else to its workload.
std::string link_html(const Result& result, const std::string& text);

/// The same for all the problems of one series.
std::string problem_table(const Series& series);

/// The same for one problem, with both configs.
std::string problem_answer(const Result& result);

/// The attributes by which the page's script sorts a workload's parts.
std::string sort_keys(const WorkloadResults& workload);

/// The attribute by which it pairs a series' rows in the opening table with its section.
std::string series_key(const WorkloadResults& workload, const Series& series);

std::string machine_table(const std::vector<ReportedRun>& runs);

/// The configs that got no time, grouped by their reason, with failures before those that were skipped. It names up to
/// `max_configs` of them, from as many reasons as it can. Empty when all have a time.
std::string failure_table(const ProblemRecord& record, std::size_t max_configs);

/// The sentences that the page starts with: what gained most, what went wrong and what is undecided. With
/// `names_machines`, each machine has its own.
std::string lead(const std::vector<const Result*>& all, bool names_machines);

}  // namespace teamtune::plots
