#pragma once

// Which entry of a table `check` judges, in a worker or in an application.

#include <optional>
#include <teamtune/lookup.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune {

/// What a table is matched against on this machine.
Device device_of(const Machine& machine);

/// A workload's entries for this machine's back end.
std::vector<TableRow> entries_of(std::vector<TableRow> table, const std::string& workload, const Machine& machine);

/// The entry's winner and ties, as far as the workload still accepts them.
std::vector<Settings> configs_of(const TableRow& entry, const WorkloadSpec& spec);

/// Of one workload's entries, the one that an application on `machine` gets. If all are for other devices, it is the
/// one that the application would get there.
std::optional<TableRow> entry_here(std::vector<TableRow> entries, const Settings& problem, const Machine& machine);

}  // namespace teamtune
