#include "table/table_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "table/table_text.hpp"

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
    if (!table.is_object() || table.value("format", "") != table_format || !table.at("entries").is_array())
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

// Takes a list out of the document, and hands on its items.
template <class Take>
void take_items(Json& document, const char* list, const std::string& place, const Take& take) {
  if (!document.contains(list)) return;
  Json items = std::move(document[list]);
  document.erase(list);
  if (!items.is_array()) throw InputError(fmt::format("{}s must be a list", place));
  for (std::size_t number = 0; Json& item : items) {
    ++number;
    in_file([&] { return fmt::format("{} {}", place, number); }, [&] { take(std::move(item)); });
  }
}

// Version 1 has a machine's record in each entry, where version 2 has an id and lists the record once.
class MachineRecords {
 public:
  void add(const Json& record) { by_id_.try_emplace(record.at("id").get<std::string>(), record); }

  Json spelt_out(Json item, bool needs_record = true) {
    if (!needs_record && item.is_object() && !item.contains("machine")) return item;
    Json& machine = item.at("machine");
    if (!machine.is_string()) {
      in_file("machine", [&] { add(machine); });
    } else if (const auto known = by_id_.find(machine.get_ref<const std::string&>()); known != by_id_.end()) {
      machine = known->second;
    } else if (needs_record) {
      throw InputError(fmt::format("its machine {} is not among the table's machines", dump(machine)));
    }
    return item;
  }

 private:
  std::map<std::string, Json> by_id_;
};

}  // namespace

StoredEntry::StoredEntry(Json all_fields) : fields(std::move(all_fields)), row(decode_row(fields)) {}

Settings machine_facts_of(const Json& item) {
  const auto machine = item.find("machine");
  return machine != item.end() && machine->is_object() ? decode_machine(*machine).facts : Settings();
}

std::string table_in(const std::string& path) {
  return std::filesystem::is_directory(path) ? (std::filesystem::path(path) / "table.json").string() : path;
}

StoredTable read_stored_table(const std::string& path) {
  const std::string file = table_in(path);
  Json document = read_document(file);
  StoredTable table;
  MachineRecords machines;
  take_items(document, "machines", file + ", machine", [&](const Json& record) { machines.add(record); });
  take_items(document, "entries", file + ", entry",
             [&](Json entry) { table.entries.emplace_back(machines.spelt_out(std::move(entry))); });
  take_items(document, "programs", file + ", program",
             [&](Json program) { table.programs.push_back(machines.spelt_out(std::move(program), false)); });
  take_items(document, "faults", file + ", fault",
             [&](Json fault) { table.faults.push_back(machines.spelt_out(std::move(fault))); });
  document.erase("format");
  document.erase("version");
  table.unknown_fields = std::move(document);
  return table;
}

std::vector<TableRow> read_table(const std::string& path) {
  StoredTable table = read_stored_table(path);
  std::vector<TableRow> rows;
  rows.reserve(table.entries.size());
  for (StoredEntry& entry : table.entries) rows.push_back(std::move(entry.row));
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
