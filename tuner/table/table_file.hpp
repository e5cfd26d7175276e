#pragma once

// A table as its file has it, with every field, whether or not this teamtune knows it.

#include <filesystem>
#include <teamtune/lookup.hpp>
#include <vector>

#include "support/files.hpp"
#include "support/json.hpp"
#include "table/table_outline.hpp"

namespace teamtune {

struct StoredEntry {
  /// Throws InputError, or a JSON exception.
  explicit StoredEntry(Json all_fields);
  StoredEntry(const TableOutline& table, const EntryOutline& entry);

  Json fields;
  TableRow row;
};

/// Each item of these lists has the whole record as its `machine`. Only a program may have an id there, or nothing,
/// when the table does not know its machine.
struct StoredTable {
  std::vector<StoredEntry> entries{};
  std::vector<Json> programs{};
  std::vector<Json> faults{};
  Json unknown_fields = Json::object();
};

/// The facts of an item's machine; none when the table does not know it.
Settings machine_facts_of(const Json& item);

/// Reads a table of any version, or the one in a results folder. Throws InputError.
StoredTable read_stored_table(const std::string& path);

/// Replaces the file, or leaves it untouched and throws RunError.
void save_table(const std::filesystem::path& path, StoredTable table);

/// Whether this is the table of a results folder, which only its journal may change.
bool is_made_from_journal(const std::filesystem::path& path);

/// Keeps others, in this process or another, from saving to a table until the result dies. Throws InputError, which
/// ends in `advice`, for the table of a results folder.
Descriptor lock_table(const std::filesystem::path& path, const char* advice = "give online tuning a copy");

}  // namespace teamtune
