#pragma once

#include <string>

#include "table/table_file.hpp"

namespace teamtune {

/// For review: under each machine its whole-program proofs, and a line for each entry. Throws InputError.
std::string table_listing(const StoredTable& table);

/// As in "3 entries, 2 with a winner other than the default; no whole-program proof".
std::string table_totals(const StoredTable& table);

/// A JSON list of the entries in the table's order, one a line, each with its machine's record.
std::string entries_as_json(const StoredTable& table);

}  // namespace teamtune
