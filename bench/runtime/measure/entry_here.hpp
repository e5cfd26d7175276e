#pragma once

// Which entry of a table `check` judges, in a worker or in an application.

#include <functional>
#include <teamtune/lookup.hpp>
#include <teamtune/records.hpp>
#include <teamtune/workload.hpp>
#include <vector>

namespace teamtune {

/// Whether an application on this machine may get the entry: by its device, and by how its ranks are spread.
bool is_used_on(const Machine& machine, const TableRow& entry);

inline bool has_back_end_of(const TableRow& entry, const Machine& machine) {
  return entry.machine.text_or("backend", "") == machine.facts.text_or("backend", "");
}

/// The entry's winner and ties, as far as the workload still accepts them.
std::vector<Settings> configs_of(const TableRow& entry, const WorkloadSpec& spec);

/// The entry that an application on `machine` gets. If all for its back end are for other devices, it is the one that
/// the application would get there. If `applies` accepts none, it is the nearest all the same. Null when there is none.
const TableRow* entry_here(const std::vector<TableRow>& table, const ProblemId& id, const Machine& machine,
                           const std::function<bool(const TableRow&)>& applies = nullptr);

}  // namespace teamtune
