#include "table/entry_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "table/entry_words.hpp"
#include "table/facts.hpp"

namespace teamtune {
namespace {

bool is_for_commands(const Settings& machine) { return machine.text_or(site_fact, "") == tuned_in_command; }

Settings facts_named(const Settings& facts, std::initializer_list<const char*> names) {
  Settings some;
  for (const char* name : names) some.set(name, facts.text_or(name, ""));
  return some;
}

auto order_at_site(const TableRow& entry) {
  const Settings problem = asked_problem(entry);
  // Words come first, so that the sizes of one work tag stand together.
  std::vector<std::tuple<bool, std::string, Value>> axes;
  for (const auto& [name, value] : problem) axes.emplace_back(value.is_number(), name, value);
  std::ranges::sort(axes, std::less<>());
  return std::pair(kernel_key(entry.workload, entry.facts), axes);
}

}  // namespace

std::string device_key(const Settings& machine) {
  const std::string text = device_text(machine);
  // An Arm chip's details follow in brackets.
  return text.substr(0, text.find(" ["));
}

std::string conditions_key(const Settings& machine) {
  Settings conditions = facts_named(machine, {"threads", environment_fact});
  if (has_world(machine)) conditions.update(facts_named(machine, {"mpi", mpi_environment_fact}));
  if (const int nodes = spread_of(machine).nodes; nodes > 1) conditions.set(nodes_fact, nodes);
  return device_text(machine) + '\n' + conditions.key();
}

std::string kernel_key(const std::string& workload, const Settings& facts) {
  return fmt::format("{}\n{}\n{}", facts.text_or(kernel_fact, ""), facts.text_or(kernel_family_fact, ""), workload);
}

Settings asked_problem(const TableRow& entry) {
  Settings problem = entry.problem;
  if (is_for_sites(entry.machine)) problem.erase(kernel_fact);
  return problem;
}

std::string entry_key(const TableRow& entry) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", conditions_key(entry.machine), entry.machine.text_or(site_fact, ""),
                     asked_problem(entry).key(), entry.default_config.key(), entry.facts.text_or(only_build_fact, ""),
                     kernel_key(entry.workload, entry.facts));
}

std::string decision_key(const TableRow& entry) {
  return fmt::format("{}\n{}\n{}", entry.best.key(), entry.fallback.key(), entry.facts.text_or(shape_fact, ""));
}

bool is_ordered_by_age(const TableRow& entry) {
  return is_for_commands(entry.machine) || entry.problem.find(input_digest) != nullptr;
}

std::vector<const StoredEntry*> in_table_order(const std::vector<StoredEntry>& entries) {
  std::map<std::tuple<std::string, std::string, bool>, std::vector<const StoredEntry*>> groups;
  for (const StoredEntry& entry : entries) {
    const TableRow& row = entry.row;
    // `run` may take a command's values from the entry of any program.
    const std::string workload = is_for_commands(row.machine) ? "" : row.workload;
    groups[{device_key(row.machine), workload, is_ordered_by_age(row)}].push_back(&entry);
  }
  std::vector<const StoredEntry*> ordered;
  for (const auto& [key, group] : groups) {
    // A site asks with all its axes, and so no two of its problems are equal.
    if (!std::ranges::all_of(group, [](const StoredEntry* entry) { return is_for_sites(entry->row.machine); })) {
      ordered.insert(ordered.end(), group.begin(), group.end());
      continue;
    }
    std::multimap<decltype(order_at_site(TableRow())), const StoredEntry*> sorted;
    for (const StoredEntry* entry : group) sorted.emplace(order_at_site(entry->row), entry);
    for (const auto& [order, entry] : sorted) ordered.push_back(entry);
  }
  return ordered;
}

}  // namespace teamtune
