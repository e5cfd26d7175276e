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

inline bool has_back_end_of(const TableRow& entry, const Machine& machine) {
  return entry.machine.text_or("backend", "") == machine.facts.text_or("backend", "");
}

/// The entry's winner and ties, as far as the workload still accepts them.
std::vector<Settings> configs_of(const TableRow& entry, const WorkloadSpec& spec);

/// The entry that an application on `machine` gets. If all for its back end are for other devices, it is the one that
/// the application would get there.
std::optional<TableRow> entry_here(std::vector<TableRow> table, const ProblemId& id, const Machine& machine);

}  // namespace teamtune
