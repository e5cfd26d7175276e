#include <algorithm>
#include <array>

#include "journal/environment.hpp"
#include "table/table.hpp"
#include "table/table_file.hpp"

namespace teamtune {
namespace {

// Whether an entry is an earlier online one that no lookup would give once `entry` follows it.
bool is_outdated(const TableRow& row, const Entry& entry) {
  const auto is_same = [&](const char* fact) {
    return row.machine.text_or(fact, "") == entry.machine.facts.text_or(fact, "");
  };
  return is_same("sampling") && row.workload == entry.id.workload && row.problem == entry.id.problem &&
         std::ranges::all_of(std::array{"backend", "cpu", "gpu", "threads", environment_fact}, is_same);
}

}  // namespace

void add_online_entry(const std::filesystem::path& path, const Entry& entry) {
  const Descriptor lock = lock_table(path);
  StoredTable table = std::filesystem::exists(path) ? read_stored_table(path) : StoredTable();
  std::erase_if(table.entries, [&](const StoredEntry& old) { return is_outdated(old.row, entry); });
  table.entries.emplace_back(encode(entry));
  save_table(path, std::move(table));
}

}  // namespace teamtune
