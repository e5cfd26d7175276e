// Reading a table, and changing one entry of it.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <teamtune/detail/json.hpp>
#include <teamtune/files.hpp>
#include <teamtune/lookup.hpp>
#include <teamtune/table.hpp>

namespace teamtune {
namespace {

Json read_document(const std::filesystem::path& path) {
  constexpr std::uintmax_t max_bytes = 256U << 20U;
  open_input(path);
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) > max_bytes) {
    throw InputError(path.string() + " is not a plain file within the limit of 256 MiB");
  }
  const std::string text = read_file(path);
  return in_file(path.string(), [&] {
    Json table = parse_json(text);
    if (!table.is_object() || table.value("format", "") != "teamtune-table" || !table.at("entries").is_array())
      throw InputError("this is not a teamtune table");
    if (const int version = table.at("version"); version > table_version) {
      throw InputError(
          fmt::format("table version {} needs a newer teamtune; this one reads up to {}", version, table_version));
    }
    return table;
  });
}

TableRow decode_row(const Json& entry) {
  std::vector<Settings> ties;
  for (const Json& tie : entry.value("ties", Json::array())) ties.push_back(decode_settings(tie.at("config")));
  return {.workload = entry.at("workload"),
          .problem = decode_settings(entry.at("problem")),
          .machine = decode_machine(entry.at("machine")).facts,
          .best = decode_settings(entry.at("best")),
          .default_config = decode_settings(entry.at("default")),
          .facts = decode_settings(entry.value("facts", Json::object())),
          .ties = std::move(ties)};
}

}  // namespace

std::vector<TableRow> read_table(const std::string& path) {
  const std::filesystem::path file =
      std::filesystem::is_directory(path) ? std::filesystem::path(path) / "table.json" : std::filesystem::path(path);
  const Json table = read_document(file);
  std::vector<TableRow> rows;
  for (const Json& entry : table.at("entries")) {
    rows.push_back(
        in_file(fmt::format("{}, entry {}", file.string(), rows.size() + 1), [&] { return decode_row(entry); }));
  }
  return rows;
}

void add_unverified_entry(const std::filesystem::path& path, const Entry& entry) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (path.filename() == "table.json" && std::filesystem::exists(folder / "journal.jsonl")) {
    throw InputError(path.string() + " is rewritten from the journal beside it; give online tuning a copy");
  }
  // Other tuners, in this process or another, may be saving to the same file.
  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  Json table = std::filesystem::exists(path) ? read_document(path) : empty_table();
  Json& added = table["entries"].emplace_back(encode(entry));
  added["verified"] = false;
  replace_file(path, [&](std::ostream& out) { out << dump(table, 1) << '\n'; });
}

}  // namespace teamtune
