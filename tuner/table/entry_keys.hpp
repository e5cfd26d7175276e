#pragma once

// What a lookup tells entries apart by, and the order that follows from that.

#include <string>
#include <vector>

#include "table/table_file.hpp"

namespace teamtune {

/// Equal for all machine records whose entries one process may get, whatever its threads.
std::string device_key(const Settings& machine);

/// Equal for machine records with the same device, threads and environment variables, whatever their build.
std::string conditions_key(const Settings& machine);

/// Equal for entries of the same site or workload; at a site, of the same kernel.
std::string kernel_key(const std::string& workload, const Settings& facts);

/// At a site, without the kernel's name, which the problem has only if the label was shared when it was tuned.
Settings asked_problem(const TableRow& entry);

/// Equal for entries that answer the very same launches.
std::string entry_key(const TableRow& entry);

/// Equal for two such entries when a launch gets the same from both.
std::string decision_key(const TableRow& entry);

/// Whether its place among other problems' entries says which was tuned last, as for the versions of an input file.
bool is_ordered_by_age(const TableRow& entry);

/// By device and workload, and a site's by kernel and problem. Entries that a lookup takes for equal keep their order.
std::vector<const StoredEntry*> in_table_order(const std::vector<StoredEntry>& entries);

}  // namespace teamtune
