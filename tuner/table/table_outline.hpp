#pragma once

// The one reader of table files. It checks a whole file, but builds only what is asked for.

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/files.hpp"
#include "support/json.hpp"
#include "table/entry_reader.hpp"

namespace teamtune {

inline constexpr int table_version = 2;
inline constexpr const char* table_format = "teamtune-table";

/// It keeps the file's text, so what happens to the file later changes nothing.
class TableOutline {
 public:
  struct MachineRecord {
    Json fields;
    Settings facts;
  };

  /// Reads a table of any version, or the one in a results folder. Throws InputError.
  explicit TableOutline(const std::string& path);

  const std::vector<EntryOutline>& entries() const { return entries_; }
  /// Those of one workload, in the file's order.
  std::vector<const EntryOutline*> entries_of(std::string_view workload) const;
  bool has(std::string_view workload) const { return last_of_workload_.contains(workload); }
  /// Sorted.
  std::vector<std::string> workloads() const;

  /// Those that entries have. An entry's `record` is a place in it.
  const std::vector<MachineRecord>& machines() const { return machines_; }
  const Settings& machine_of(const EntryOutline& entry) const { return machines_[entry.record].facts; }
  TableRow row_of(const EntryOutline& entry) const { return read_entry(entry.text, machine_of(entry)); }

  /// As in a StoredTable.
  const std::vector<Json>& programs() const { return programs_; }
  const std::vector<Json>& faults() const { return faults_; }
  const Json& unknown_fields() const { return fields_; }

 private:
  class KnownMachines;
  struct Fault {
    std::string cause;
    std::size_t entry = 0;
  };

  Fault read_document();
  void outline_entries(Fault& first);
  void link_entries(KnownMachines& known, const Fault& first, const std::string& file);

  Bulk<char> text_;
  /// It owns the outlines' texts that had escapes.
  JsonCursor cursor_;
  std::vector<EntryOutline> entries_;
  std::unordered_map<std::string_view, std::size_t> last_of_workload_;
  /// For each entry, the place of the one before it in its workload, or else its own.
  std::vector<std::size_t> earlier_;
  std::vector<MachineRecord> machines_;
  std::vector<Json> programs_;
  std::vector<Json> faults_;
  Json fields_ = Json::object();
};

}  // namespace teamtune
