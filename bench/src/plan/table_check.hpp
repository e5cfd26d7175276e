#pragma once

// What `check` does with a table before and after measuring.

#include <teamtune/journal.hpp>
#include <teamtune/lookup.hpp>
#include <vector>

#include "plan/plan.hpp"

namespace teamtune {

/// The entries for this build's back end and the named workloads. Throws InputError when there are none.
std::vector<TableRow> entries_to_check(const RunOptions& options);

/// Gives a job the problems that the table has for its workload. Throws InputError for one that it cannot run.
void take_problems(Job& job, const std::vector<TableRow>& table);

/// The winners and ties on this problem that the workload still accepts; none without a table.
std::vector<Settings> table_configs(const Job& job, const Settings& problem);

/// The entry that an application on `machine` would use, or else the last one.
const TableRow& entry_for(const Job& job, const Settings& problem, const Machine& machine);

/// Prints a line for each problem, and returns 1 when one is stale, 3 when one could not be judged, and otherwise 0.
int print_standings(const Plan& plan, const Journal& journal, double threshold);

}  // namespace teamtune
