#include "table/table_outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/node_copy.hpp"

namespace teamtune {
namespace {

Bulk<char> text_of_table(const std::filesystem::path& path) {
  constexpr std::uintmax_t max_bytes = 256U << 20U;
  open_input(path);
  if (!std::filesystem::is_regular_file(path) || std::filesystem::file_size(path) > max_bytes)
    throw InputError(path.string() + " is not a plain file within the limit of 256 MiB");
  return read_once_a_node(path);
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

}  // namespace

// Version 1 has a machine's record in each entry, where version 2 has an id and lists the record once.
class TableOutline::KnownMachines {
 public:
  void add(Json record) {
    std::string id = record.at("id");
    by_id_.try_emplace(std::move(id), std::move(record));
  }

  Json record_of(Json machine, bool needs_record = true) {
    if (!machine.is_string()) {
      in_file("machine", [&] { add(machine); });
    } else if (const auto known = by_id_.find(machine.get_ref<const std::string&>()); known != by_id_.end()) {
      return known->second;
    } else if (needs_record) {
      throw InputError(fmt::format("its machine {} is not among the table's machines", dump(machine)));
    }
    return machine;
  }

  Json spelt_out(Json item, bool needs_record = true) {
    if (needs_record || !item.is_object() || item.contains("machine"))
      item.at("machine") = record_of(item.at("machine"), needs_record);
    return item;
  }

 private:
  std::map<std::string, Json> by_id_;
};

TableOutline::TableOutline(const std::string& path)
    : text_(text_of_table(table_in(path))), cursor_({text_.data(), text_.size()}) {
  const std::string file = table_in(path);
  const Fault first = in_file(file, [&] { return read_document(); });
  KnownMachines known;
  take_items(fields_, "machines", file + ", machine", [&](Json record) { known.add(std::move(record)); });
  link_entries(known, first, file);
  take_items(fields_, "programs", file + ", program",
             [&](Json program) { programs_.push_back(known.spelt_out(std::move(program), false)); });
  take_items(fields_, "faults", file + ", fault",
             [&](Json fault) { faults_.push_back(known.spelt_out(std::move(fault))); });
}

// An entry's fault waits, since the file may yet turn out to be no table, or one of a later version.
TableOutline::Fault TableOutline::read_document() {
  require_not_utf16({text_.data(), text_.size()});
  Fault first;
  bool has_entries = false;
  if (cursor_.peek() != '{') {
    cursor_.skip();
  } else {
    cursor_.members([&](std::string_view name) {
      if (name == "entries") has_entries = cursor_.peek() == '[';
      if (name == "entries" && has_entries) return outline_entries(first);
      fields_[std::string(name)] = parse_json(cursor_.text_of_next());
    });
  }
  cursor_.finish();
  if (!has_entries || fields_.value("format", Json()) != table_format) throw InputError("this is not a teamtune table");
  if (const int version = in_file("version", [&] { return fields_.at("version").get<int>(); });
      version > table_version) {
    throw InputError(
        fmt::format("table version {} needs a newer teamtune; this one reads up to {}", version, table_version));
  }
  for (const char* name : {"format", "version", "entries"}) fields_.erase(name);
  return first;
}

void TableOutline::outline_entries(Fault& first) {
  // Room that is not used costs nothing, and growing would touch twice the memory.
  constexpr std::size_t short_entry_bytes = 256;
  first = {};
  entries_.clear();
  entries_.reserve(text_.size() / short_entry_bytes);
  cursor_.items([&] {
    if (first.cause.empty()) first.entry = entries_.size();
    entries_.push_back(outline_entry(cursor_, first.cause));
  });
}

void TableOutline::link_entries(KnownMachines& known, const Fault& first, const std::string& file) {
  std::unordered_map<std::string_view, std::uint32_t> by_text;
  std::size_t place = 0;
  const auto link = [&](EntryOutline& entry) {
    if (place == first.entry && !first.cause.empty()) throw InputError(first.cause);
    const auto [machine, is_new] = by_text.try_emplace(entry.machine, machines_.size());
    if (is_new) {
      Json record = known.record_of(parse_json(entry.machine));
      Settings facts = in_file("machine", [&] { return decode_machine(record).facts; });
      machines_.push_back({.fields = std::move(record), .facts = std::move(facts)});
    }
    entry.record = machine->second;
    earlier_.push_back(std::exchange(last_of_workload_.try_emplace(entry.workload, place).first->second, place));
  };
  earlier_.reserve(entries_.size());
  in_file([&] { return fmt::format("{}, entry {}", file, place + 1); },
          [&] {
            for (; place < entries_.size(); ++place) link(entries_[place]);
          });
}

std::vector<const EntryOutline*> TableOutline::entries_of(std::string_view workload) const {
  const auto last = last_of_workload_.find(workload);
  if (last == last_of_workload_.end()) return {};
  std::vector<const EntryOutline*> found{&entries_[last->second]};
  for (std::size_t place = last->second; earlier_[place] != place; place = earlier_[place])
    found.push_back(&entries_[earlier_[place]]);
  std::ranges::reverse(found);
  return found;
}

std::vector<std::string> TableOutline::workloads() const {
  std::vector<std::string> names;
  names.reserve(last_of_workload_.size());
  for (const auto& [name, last] : last_of_workload_) names.emplace_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace teamtune
