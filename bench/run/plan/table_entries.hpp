#pragma once

// The entries of the table that `check` measures.

#include <teamtune/lookup.hpp>
#include <vector>

#include "journal/journal.hpp"
#include "run/plan/plan.hpp"

namespace teamtune {

/// The entries for this build's back end and the named workloads. Throws InputError when there are none.
std::vector<TableRow> entries_to_check(const Request& request);

/// Gives a job the problems that the table has for its workload. Throws InputError for one that it cannot run.
void take_problems(Job& job, const std::vector<TableRow>& table);

/// The winners and ties on this problem that the workload still accepts; none without a table.
std::vector<Settings> table_configs(const Job& job, const Settings& problem);

/// Of the entries for the record's planned problem, the one that an application on `machine` gets.
TableRow entry_for(const Job& job, const ProblemRecord& record, const Machine& machine);

}  // namespace teamtune
