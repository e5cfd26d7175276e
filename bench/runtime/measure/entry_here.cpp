#include "runtime/measure/entry_here.hpp"

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "journal/roles.hpp"
#include "launch/declare.hpp"
#include "runtime/site_names.hpp"
#include "table/answering.hpp"

namespace teamtune {
namespace {

// A table may have been edited, so its values are checked like those from --axis.
bool is_config_of(const WorkloadSpec& spec, const Settings& config) {
  try {
    require_config(spec, config);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

bool is_used_on(const Machine& machine, const TableRow& entry) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  const Device device{.backend = fact("backend"), .cpu = fact("cpu"), .gpu = fact("gpu"), .mpi = fact("mpi")};
  return device.matches(entry.machine) && spread_of(entry.machine).is_like(spread_of(machine.facts));
}

std::vector<Settings> configs_of(const TableRow& entry, const WorkloadSpec& spec) {
  std::vector<Settings> configs = entry.ties;
  configs.insert(configs.begin(), entry.best);
  std::erase_if(configs, [&](const Settings& config) { return !is_config_of(spec, config); });
  return configs;
}

const TableRow* entry_here(const std::vector<TableRow>& table, const ProblemId& id, const Machine& machine,
                           const std::function<bool(const TableRow&)>& applies) {
  const auto is_its = [&](const TableRow& row) { return row.workload == id.workload && has_back_end_of(row, machine); };
  const auto is_from_here = [&](const TableRow& row) { return is_its(row) && is_used_on(machine, row); };
  const bool has_any_from_here = std::ranges::any_of(table, is_from_here);
  // An entry names its kernel in a fact, whether or not that shared its label when it was tuned.
  Settings problem = id.problem;
  const std::string kernel = is_for_sites(machine.facts) ? problem.text_or(kernel_axis, "") : "";
  if (!kernel.empty()) problem.erase(kernel_axis);
  std::set<const TableRow*> refused;
  const auto counts = [&](const TableRow& row) {
    return (has_any_from_here ? is_from_here(row) : is_its(row)) &&
           row.facts.text_or(kernel_fact, kernel).starts_with(kernel) && !refused.contains(&row);
  };
  const TableRow* nearest = answering_entry(table, problem, machine.facts, counts).entry;
  const TableRow* entry = nearest;
  while (entry != nullptr && applies && !applies(*entry)) {
    refused.insert(entry);
    entry = answering_entry(table, problem, machine.facts, counts).entry;
  }
  return entry != nullptr ? entry : nearest;
}

}  // namespace teamtune
