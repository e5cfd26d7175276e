#include "plan/table_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/text.hpp>

#include "journal/environment.hpp"
#include "kinds/declare.hpp"
#include "plan/problems.hpp"
#include "platform/runtime.hpp"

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

std::vector<TableRow> entries_to_check(const Request& request) {
  std::vector<TableRow> rows = read_table(request.table);
  std::erase_if(rows, [](const TableRow& row) { return row.machine.text_or("backend", "") != backend_name(); });
  if (rows.empty())
    throw InputError(fmt::format("{} has no entry for {}, this build's back end", request.table, backend_name()));
  for (const std::string& name : request.workloads) {
    if (std::ranges::count(rows, name, &TableRow::workload) == 0)
      throw InputError(fmt::format("{} has no {} entry for '{}'", request.table, backend_name(), name));
  }
  if (!request.workloads.empty())
    std::erase_if(rows, [&](const TableRow& row) { return std::ranges::count(request.workloads, row.workload) == 0; });
  return rows;
}

void take_problems(Job& job, const std::vector<TableRow>& table) {
  const WorkloadSpec& spec = job.workload->spec();
  for (const TableRow& row : table) {
    if (row.workload != spec.name) continue;
    Settings problem;
    for (const Axis& axis : spec.problem_axes) {
      if (const Value* value = row.problem.find(axis.name)) {
        problem.set(axis.name, checked_value(spec, axis, *value));
      } else if (!axis.optional) {
        throw InputError(fmt::format("the table's {} {} has no {}", spec.name, row.problem.text(), axis.name));
      }
    }
    complete_problem(spec, problem);
    auto& entries = job.entries[problem.key()];
    if (entries.empty()) job.problems.push_back(problem);
    entries.push_back(row);
    job.request = digest(job.request + row.best.key());
  }
}

std::vector<Settings> table_configs(const Job& job, const Settings& problem) {
  std::vector<Settings> configs;
  if (job.entries.empty()) return configs;
  for (const TableRow& row : job.entries.at(problem.key())) {
    configs.push_back(row.best);
    configs.insert(configs.end(), row.ties.begin(), row.ties.end());
  }
  std::erase_if(configs, [&](const Settings& config) { return !is_config_of(job.workload->spec(), config); });
  return configs;
}

Device device_of(const Machine& machine) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  return {.backend = fact("backend"), .cpu = fact("cpu"), .gpu = fact("gpu"), .mpi = fact("mpi")};
}

bool is_entry_of(const TableRow& entry, const Settings& problem) {
  Settings both = problem;
  both.update(entry.problem);
  return both == problem;
}

const TableRow& entry_for(const Job& job, const ProblemRecord& record, const Machine& machine) {
  const auto& rows = job.entries.at(record.planned_id().problem.key());
  const auto unfitness = [&, device = device_of(machine)](const TableRow& row) {
    return std::tuple(!device.matches(row.machine), !is_entry_of(row, record.id.problem),
                      std::abs(row.machine.number_or("threads", 0) - machine.facts.number_or("threads", 0)),
                      has_other_environment(row.machine, machine.facts),
                      row.machine.text_or("sampling", "") == "quick");
  };
  return *std::ranges::min_element(rows.rbegin(), rows.rend(), {}, unfitness);
}

}  // namespace teamtune
