#include "runtime/measure/entry_here.hpp"

#include <algorithm>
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

Device device_of(const Machine& machine) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  return {.backend = fact("backend"), .cpu = fact("cpu"), .gpu = fact("gpu"), .mpi = fact("mpi")};
}

std::vector<Settings> configs_of(const TableRow& entry, const WorkloadSpec& spec) {
  std::vector<Settings> configs = entry.ties;
  configs.insert(configs.begin(), entry.best);
  std::erase_if(configs, [&](const Settings& config) { return !is_config_of(spec, config); });
  return configs;
}

std::optional<TableRow> entry_here(std::vector<TableRow> table, const ProblemId& id, const Machine& machine) {
  std::erase_if(table,
                [&](const TableRow& row) { return row.workload != id.workload || !has_back_end_of(row, machine); });
  const auto is_foreign = [device = device_of(machine)](const TableRow& row) { return !device.matches(row.machine); };
  if (!std::ranges::all_of(table, is_foreign)) std::erase_if(table, is_foreign);
  // An entry names its kernel in a fact, whether or not that shared its label when it was tuned.
  Settings problem = id.problem;
  const std::string kernel = problem.text_or(kernel_axis, "");
  if (is_for_sites(machine.facts)) {
    problem.erase(kernel_axis);
    std::erase_if(table,
                  [&](const TableRow& row) { return !row.facts.text_or(kernel_fact, kernel).starts_with(kernel); });
  }
  const TableRow* entry = answering_entry(table, problem, machine.facts).entry;
  return entry != nullptr ? std::optional(*entry) : std::nullopt;
}

}  // namespace teamtune
