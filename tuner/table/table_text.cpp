#include "table/table_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "support/text.hpp"
#include "table/entry_keys.hpp"

namespace teamtune {
namespace {

class MachineList {
 public:
  // Lists the record, and gives its id.
  const Json& id_for(const Json& record) {
    if (record == last_record_) return last_id_;
    Machine ours = decode_machine(record);
    // Only an edited file has two machines with one id.
    while (by_id_.contains(ours.id) && by_id_.at(ours.id).facts != ours.facts)
      ours.id += '-' + digest(ours.facts.key());
    std::vector<std::string>& warnings = by_id_.try_emplace(ours.id, ours).first->second.warnings;
    for (const std::string& warning : ours.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    last_record_ = record;
    return last_id_ = ours.id;
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    all.reserve(by_id_.size());
    for (const auto& [id, machine] : by_id_) all.push_back(dump_on_one_line(encode(machine)));
    return all;
  }

 private:
  std::map<std::string, Machine> by_id_;
  Json last_record_;
  Json last_id_;
};

void append_member(std::string& text, const std::string& name, const Json& value) {
  append_quoted(text, name);
  text += ": ";
  append_on_one_line(text, value);
}

std::string member_text(const std::string& name, const Json& value) {
  std::string text;
  append_member(text, name, value);
  return text;
}

std::string entry_text(const Json& entry, const Json& machine_id) {
  const auto& members = entry.get_ref<const Json::object_t&>();
  std::vector<bool> is_written(members.size());
  std::string text;
  const char* separator = "{";
  const auto write = [&](std::size_t place) {
    const auto& [name, value] = members.data()[place];
    text += std::exchange(separator, ", ");
    append_member(text, name, name == "machine" ? machine_id : value);
    is_written[place] = true;
  };
  const auto write_line = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      const auto member = std::ranges::find(members, name, &Json::object_t::value_type::first);
      if (member != members.end()) write(member - members.begin());
    }
    separator = ",\n   ";
  };
  write_line({"workload", "problem", "machine"});
  write_line({"best"});
  write_line({"default"});
  write_line({"left_out"});
  write_line({"fallback"});
  write_line({"verdict", "speedup", "speedup_interval", "seconds", "default_seconds", "rounds", "processes", "busy",
              "bytes", "flops"});
  write_line({"facts"});
  for (std::size_t place = 0; place < members.size(); ++place) {
    if (!is_written[place]) write(place);
  }
  return text + '}';
}

// An empty list has its two lines too, so that a first item changes no other line.
std::string list_text(const char* name, const std::vector<std::string>& items) {
  return fmt::format("\"{}\": [{}{}\n ]", name, items.empty() ? "" : "\n  ", fmt::join(items, ",\n  "));
}

std::vector<std::string> lines_of_items(std::vector<Json> items, MachineList& machines) {
  std::vector<std::string> lines;
  for (Json& item : items) {
    if (item.contains("machine") && item["machine"].is_object()) item["machine"] = machines.id_for(item["machine"]);
    lines.push_back(dump_on_one_line(item));
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::string table_text(StoredTable table) {
  MachineList machines;
  std::vector<std::string> entries;
  for (const StoredEntry* entry : in_table_order(table.entries))
    entries.push_back(entry_text(entry->fields, machines.id_for(entry->fields.at("machine"))));
  const auto programs = lines_of_items(std::move(table.programs), machines);
  const auto faults = lines_of_items(std::move(table.faults), machines);

  std::vector<std::string> parts{member_text("format", table_format) + ", " + member_text("version", table_version)};
  for (const auto& [name, value] : table.unknown_fields.get_ref<const Json::object_t&>())
    parts.push_back(member_text(name, value));
  parts.push_back(list_text("machines", machines.lines()));
  parts.push_back(list_text("programs", programs));
  if (!faults.empty()) parts.push_back(list_text("faults", faults));
  parts.push_back(list_text("entries", entries));
  return fmt::format("{{{}\n}}\n", fmt::join(parts, ",\n "));
}

}  // namespace teamtune
