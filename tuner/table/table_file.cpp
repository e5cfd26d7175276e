// Reading a table, and changing one entry of it.

#include "table/table_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <teamtune/lookup.hpp>

#include "journal/environment.hpp"
#include "support/files.hpp"
#include "support/json.hpp"
#include "table/table.hpp"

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
    if (const int version = in_file("version", [&] { return table.at("version").get<int>(); });
        version > table_version) {
      throw InputError(
          fmt::format("table version {} needs a newer teamtune; this one reads up to {}", version, table_version));
    }
    return table;
  });
}

TableRow decode_row(const Json& entry) {
  const auto field = [&](const char* name, const auto& decode) {
    return in_file(name, [&] { return decode(entry.at(name)); });
  };
  std::vector<Settings> ties;
  for (const Json& tie : entry.value("ties", Json::array()))
    ties.push_back(in_file("ties", [&] { return decode_settings(tie.at("config")); }));
  std::vector<Finalist> finalists;
  for (const Json& variant : entry.value("variants", Json::array())) {
    finalists.push_back(in_file("variants", [&] {
      return Finalist{.config = decode_settings(variant.at("config")), .seconds = variant.at("seconds")};
    }));
  }
  std::ranges::stable_sort(finalists, {}, &Finalist::seconds);
  return {.workload = field("workload", [](const Json& name) { return name.get<std::string>(); }),
          .problem = field("problem", decode_settings),
          .machine = field("machine", decode_machine).facts,
          .best = field("best", decode_settings),
          .default_config = field("default", decode_settings),
          .facts = entry.contains("facts") ? field("facts", decode_settings) : Settings(),
          .ties = std::move(ties),
          .is_undecided = entry.value("verdict", Json()) == "undecided",
          .finalists = std::move(finalists),
          .fallback = entry.contains("fallback")
                          ? field("fallback", [](const Json& other) { return decode_settings(other.at("config")); })
                          : Settings()};
}

// Whether an entry is an earlier online one that no lookup would give once `entry` follows it.
bool is_outdated(const Json& old, const Entry& entry) {
  const TableRow row = decode_row(old);
  const auto is_same = [&](const char* fact) {
    return row.machine.text_or(fact, "") == entry.machine.facts.text_or(fact, "");
  };
  return is_same("sampling") && row.workload == entry.id.workload && row.problem == entry.id.problem &&
         std::ranges::all_of(std::array{"backend", "cpu", "gpu", "threads", environment_fact}, is_same);
}

}  // namespace

std::string table_in(const std::string& path) {
  return std::filesystem::is_directory(path) ? (std::filesystem::path(path) / "table.json").string() : path;
}

std::vector<TableRow> read_table(const std::string& path) {
  const std::filesystem::path file = table_in(path);
  const Json table = read_document(file);
  std::vector<TableRow> rows;
  for (const Json& entry : table.at("entries")) {
    rows.push_back(
        in_file(fmt::format("{}, entry {}", file.string(), rows.size() + 1), [&] { return decode_row(entry); }));
  }
  return rows;
}

Descriptor lock_table(const std::filesystem::path& path) {
  const std::filesystem::path file = link_target(path);
  if (file.filename() == "table.json" && std::filesystem::exists(file.parent_path() / "journal.jsonl"))
    throw InputError(path.string() + " is rewritten from the journal beside it; give online tuning a copy");
  // The folder, since saving replaces the file.
  Descriptor lock(::open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  return lock;
}

void add_online_entry(const std::filesystem::path& path, const Entry& entry) {
  const Descriptor lock = lock_table(path);
  Json table = std::filesystem::exists(path) ? read_document(path) : empty_table();
  auto& entries = table["entries"].get_ref<Json::array_t&>();
  in_file(path.string(),
          [&] { return std::erase_if(entries, [&](const Json& old) { return is_outdated(old, entry); }); });
  entries.push_back(encode(entry));

  replace_file(path, [&](std::ostream& out) { out << dump(table, 1) << '\n'; });
}

}  // namespace teamtune
