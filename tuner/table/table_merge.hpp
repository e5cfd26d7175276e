#pragma once

// Joining tables without their journals.

#include <string>
#include <vector>

#include "table/table_file.hpp"

namespace teamtune {

struct NamedTable {
  std::string name;
  StoredTable table;
};

struct MergedTable {
  StoredTable table;
  /// A line for each conflict, for each winner that a fault bars, and for each proof that no longer holds.
  std::vector<std::string> findings{};
  bool has_lost_proof = false;
};

/// Entries with one `entry_key` conflict if they decide otherwise. The later table's then wins, unless it is undecided
/// or quick and the earlier one's is not. Before that, a config that one table knows to be wrong on a problem is taken
/// from the others' answers for that problem. Throws InputError.
MergedTable merge_tables(std::vector<NamedTable> inputs);

}  // namespace teamtune
