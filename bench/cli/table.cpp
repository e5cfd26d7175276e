#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "cli/commands.hpp"
#include "output/folder.hpp"
#include "support/escape.hpp"
#include "support/text.hpp"
#include "table/entry_keys.hpp"
#include "table/table_listing.hpp"
#include "table/table_merge.hpp"

namespace teamtune {
namespace {

void list_table(const std::string& path, bool as_json) {
  const StoredTable table = read_stored_table(path);
  fmt::print("{}", as_json ? entries_as_json(table) : in_file(table_in(path), [&] { return table_listing(table); }));
}

void require_place_for_file(const std::filesystem::path& file) {
  if (file.empty() || file == "-" || std::filesystem::is_directory(file))
    throw InputError(fmt::format("--out must name a file, and '{}' does not", file.string()));
  if (const auto folder = std::filesystem::absolute(file).parent_path(); !std::filesystem::is_directory(folder))
    throw InputError(fmt::format("cannot write {}: there is no folder {}", file.string(), folder.string()));
}

// Empty when there is none. Anything else there is refused.
StoredTable table_to_replace(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file) || (std::filesystem::is_regular_file(file) && std::filesystem::is_empty(file)))
    return {};
  try {
    return read_stored_table(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; it would be overwritten, so choose another --out", error.what()));
  }
}

// An input's entries go by the rule for conflicts. Those of any other table would just be lost.
void keep_what_would_be_lost(const std::filesystem::path& file, const StoredTable& replaced, const Arguments& inputs,
                             const StoredTable& merged) {
  const auto is_input = [&](const std::string& path) { return is_same_file(table_in(path), file); };
  if (replaced.entries.empty() || std::ranges::any_of(inputs, is_input)) return;
  std::set<std::string> kept;
  for (const StoredEntry& entry : merged.entries) kept.insert(entry_key(entry.row));
  if (std::ranges::all_of(replaced.entries,
                          [&](const StoredEntry& entry) { return kept.contains(entry_key(entry.row)); }))
    return;
  std::filesystem::path copy = file;
  while (std::filesystem::exists(copy)) copy += ".old";
  replace_file(copy, [&](std::ostream& out) { out << read_file(file); });
  fmt::print(stderr,
             "note: {} had entries that the merge lacks, and is kept as {}; to add to a table, name it first too\n",
             printable(file.string()), printable(copy.string()));
}

void merge_table_files(const Arguments& paths, const std::string& out) {
  require_place_for_file(out);
  // Before any is read, since one of them may be the file that another merge or an online tuner is about to replace.
  const Descriptor lock = lock_table(out, "choose another --out");
  const StoredTable replaced = table_to_replace(out);
  std::vector<NamedTable> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) inputs.push_back({.name = path, .table = read_stored_table(path)});
  MergedTable merged = merge_tables(std::move(inputs));
  keep_what_would_be_lost(out, replaced, paths, merged.table);
  const std::string totals = table_totals(merged.table);
  save_table(out, std::move(merged.table));

  for (const std::string& finding : merged.findings) fmt::print("{}\n", printable(finding));
  fmt::print("{}: {}\n", printable(out), totals);
  if (merged.has_lost_proof) fmt::print("To prove a program again: teamtune check {} -- COMMAND\n", printable(out));
}

}  // namespace

int table_command(CLI::App& app, const Arguments& arguments) {
  std::string path;
  bool as_json = false;
  CLI::App* list = app.add_subcommand("list", "Show a table's winners and proofs, by machine");
  list->add_option("table", path, "A table file or a results folder")->required();
  list->add_flag("--json", as_json, "Print a JSON list of the entries, each with its machine's record");

  Arguments paths;
  std::string out;
  CLI::App* merge = app.add_subcommand("merge", "Join tables into one file, without their journals");
  merge->add_option("tables", paths, "Table files or results folders; in a conflict, the later one wins")->required();
  merge->add_option("--out", out, "The table to write, which may be one of those")->required()->type_name("FILE");

  parse_with_subcommand(app, "table", arguments);
  if (list->parsed()) {
    list_table(path, as_json);
  } else {
    merge_table_files(paths, out);
  }
  return 0;
}

}  // namespace teamtune
