#include "table/table_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"
#include "table/entry_keys.hpp"

namespace teamtune {
namespace {

class MachineList {
 public:
  // Takes the record out of an item, and leaves its id.
  void take_from(Json& item) {
    const auto machine = item.find("machine");
    if (machine == item.end() || !machine->is_object()) return;
    Machine ours = decode_machine(*machine);
    // Only an edited file has two machines with one id.
    while (by_id_.contains(ours.id) && by_id_.at(ours.id).facts != ours.facts)
      ours.id += '-' + digest(ours.facts.key());
    std::vector<std::string>& warnings = by_id_.try_emplace(ours.id, ours).first->second.warnings;
    for (const std::string& warning : ours.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    *machine = ours.id;
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    all.reserve(by_id_.size());
    for (const auto& [id, machine] : by_id_) all.push_back(dump_on_one_line(encode(machine)));
    return all;
  }

 private:
  std::map<std::string, Machine> by_id_;
};

std::string member_text(const std::string& name, const Json& value) {
  return dump(name) + ": " + dump_on_one_line(value);
}

std::string entry_text(Json entry) {
  std::vector<std::string> lines;
  const auto take_line = [&](const std::vector<std::string>& names) {
    std::vector<std::string> members;
    for (const std::string& name : names) {
      if (entry.contains(name)) members.push_back(member_text(name, entry.at(name)));
      entry.erase(name);
    }
    if (!members.empty()) lines.push_back(fmt::to_string(fmt::join(members, ", ")));
  };
  take_line({"workload", "problem", "machine"});
  take_line({"best"});
  take_line({"default"});
  take_line({"left_out"});
  take_line({"fallback"});
  take_line({"verdict", "speedup", "speedup_interval", "seconds", "default_seconds", "rounds", "processes", "busy",
             "bytes", "flops"});
  take_line({"facts"});
  std::vector<std::string> others;
  for (const auto& [name, value] : entry.get_ref<const Json::object_t&>()) others.push_back(name);
  take_line(others);
  return fmt::format("{{{}}}", fmt::join(lines, ",\n   "));
}

// An empty list has its two lines too, so that a first item changes no other line.
std::string list_text(const char* name, const std::vector<std::string>& items) {
  return fmt::format("\"{}\": [{}{}\n ]", name, items.empty() ? "" : "\n  ", fmt::join(items, ",\n  "));
}

std::vector<std::string> lines_of_items(std::vector<Json> items, MachineList& machines) {
  std::vector<std::string> lines;
  for (Json& item : items) {
    machines.take_from(item);
    lines.push_back(dump_on_one_line(item));
  }
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::string table_text(StoredTable table) {
  sort_entries(table.entries);
  MachineList machines;
  std::vector<std::string> entries;
  for (StoredEntry& entry : table.entries) {
    machines.take_from(entry.fields);
    entries.push_back(entry_text(std::move(entry.fields)));
  }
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
