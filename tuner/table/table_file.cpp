#include "table/table_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <ostream>

#include "table/table_text.hpp"

namespace teamtune {

StoredEntry::StoredEntry(Json all_fields)
    : fields(std::move(all_fields)), row(read_entry(dump(fields), decode_machine(fields.at("machine")).facts)) {}

StoredEntry::StoredEntry(const TableOutline& table, const EntryOutline& entry)
    : fields(parse_json(entry.text)), row(table.row_of(entry)) {
  fields.at("machine") = table.machines()[entry.record].fields;
}

Settings machine_facts_of(const Json& item) {
  const auto machine = item.find("machine");
  return machine != item.end() && machine->is_object() ? decode_machine(*machine).facts : Settings();
}

std::string table_in(const std::string& path) {
  return std::filesystem::is_directory(path) ? (std::filesystem::path(path) / "table.json").string() : path;
}

StoredTable read_stored_table(const std::string& path) {
  const TableOutline outline(path);
  StoredTable table{
      .programs = outline.programs(), .faults = outline.faults(), .unknown_fields = outline.unknown_fields()};
  table.entries.reserve(outline.entries().size());
  for (const EntryOutline& entry : outline.entries()) table.entries.emplace_back(outline, entry);
  return table;
}

std::vector<TableRow> read_table(const std::string& path) {
  const TableOutline outline(path);
  std::vector<TableRow> rows;
  rows.reserve(outline.entries().size());
  for (const EntryOutline& entry : outline.entries()) rows.push_back(outline.row_of(entry));
  return rows;
}

void save_table(const std::filesystem::path& path, StoredTable table) {
  const std::string text = in_file(path.string(), [&] { return table_text(std::move(table)); });
  replace_file(path, [&](std::ostream& out) { out << text; });
}

bool is_made_from_journal(const std::filesystem::path& path) {
  const std::filesystem::path file = link_target(table_in(path));
  return file.filename() == "table.json" && std::filesystem::exists(file.parent_path() / "journal.jsonl");
}

Descriptor lock_table(const std::filesystem::path& path, const char* advice) {
  if (is_made_from_journal(path))
    throw InputError(fmt::format("{} is rewritten from the journal beside it; {}", path.string(), advice));
  // The folder, since saving replaces the file.
  Descriptor lock(::open(std::filesystem::absolute(link_target(path)).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  return lock;
}

}  // namespace teamtune
