#include "run/plan/table_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/errors.hpp>

#include "launch/declare.hpp"
#include "platform/runtime.hpp"
#include "run/plan/findings.hpp"
#include "run/plan/problems.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/site_plan.hpp"
#include "support/text.hpp"

namespace teamtune {

std::vector<TableRow> entries_to_check(const Request& request) {
  std::vector<TableRow> rows = read_table(request.table);
  const auto is_of_command = [](const TableRow& row) { return row.machine.text_or(site_fact, "") == tuned_in_command; };
  if (!rows.empty() && std::ranges::all_of(rows, is_of_command))
    throw InputError(request.table +
                     " has only whole commands, which check does not judge; gate compares two commands");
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
  for (const TableRow& row : job.entries.at(problem.key()))
    std::ranges::move(configs_of(row, job.workload->spec()), std::back_inserter(configs));
  return configs;
}

TableRow entry_for(const Job& job, const ProblemRecord& record, const Machine& machine) {
  const auto& entries = job.entries.at(record.planned_id().problem.key());
  // An application may know what the set-up has found, but not the digest of its files.
  ProblemId known = record.id;
  known.problem.erase(input_digest);
  if (const TableRow* entry = entry_here(entries, known, machine)) return *entry;
  known.problem = {};
  return *entry_here(entries, known, machine);
}

}  // namespace teamtune
