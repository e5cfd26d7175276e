#include "plan/table_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>
#include <teamtune/standing.hpp>
#include <teamtune/text.hpp>

#include "platform/runtime.hpp"

namespace teamtune {
namespace {

// A table may have been edited, so its values pass the same checks as those from --axis.
Value checked(const Axis& axis, const Value& value) {
  return axis.kind == AxisKind::text ? value : parse_axis_values(axis, value.text()).front();
}

bool is_config_of(const WorkloadSpec& spec, const Settings& config) {
  return std::ranges::all_of(config, [&](const Settings::Item& item) {
    const Axis* axis = find_axis(spec.config_axes, item.first);
    try {
      return axis != nullptr && checked(*axis, item.second) == item.second;
    } catch (const InputError&) {
      return false;
    }
  });
}

Device device_of(const Machine& machine) {
  const auto fact = [&](const char* name) { return machine.facts.text_or(name, ""); };
  return {.backend = fact("backend"), .cpu = fact("cpu"), .gpu = fact("gpu"), .mpi = fact("mpi")};
}

// Empty when the entry was measured as this run is.
std::string other_conditions(const TableRow& entry, const Machine& machine) {
  std::vector<std::string> parts;
  for (const char* fact : {"threads", "cache"}) {
    const std::string here = machine.facts.text_or(fact, "");
    if (const std::string there = entry.machine.text_or(fact, here); there != here)
      parts.push_back(fmt::format("; tuned with {}={}, and checked with {}", fact, there, here));
  }
  return fmt::to_string(fmt::join(parts, ""));
}

// The word for a problem, and what follows it.
std::pair<std::string, std::string> standing_words(const Job& job, const ProblemRecord& record, const Machine& machine,
                                                   double threshold) {
  const TableRow& entry = entry_for(job, record.id.problem, machine);
  const Standing standing = standing_of(entry.best, record, threshold);
  if (standing.kind == Standing::Kind::unknown) return {"unknown", standing.detail};
  if (!device_of(machine).matches(entry.machine)) {
    return {"foreign", fmt::format("{}; tuned on {} with {}, so not used here", standing.detail,
                                   entry.machine.text_or("gpu", entry.machine.text_or("cpu", "?")),
                                   entry.machine.text_or("mpi", "no MPI"))};
  }
  if (entry.problem != record.id.problem)
    return {"stale", "its input has changed since it was " + entry.problem.text()};
  const std::string conditions = other_conditions(entry, machine);
  if (standing.kind == Standing::Kind::holds) return {"holds", standing.detail + conditions};
  // Losing, or being illegal, under other conditions says nothing about those that it was tuned for.
  const Measurement* winner = record.find(entry.best);
  const bool is_broken = winner == nullptr || (winner->status != Status::ok && winner->status != Status::skipped);
  return {conditions.empty() || is_broken ? "stale" : "foreign", standing.detail + conditions};
}

}  // namespace

std::vector<TableRow> entries_to_check(const RunOptions& options) {
  std::vector<TableRow> rows = read_table(options.table);
  std::erase_if(rows, [](const TableRow& row) { return row.machine.text_or("backend", "") != backend_name(); });
  if (rows.empty())
    throw InputError(fmt::format("{} has no entry for {}, this build's back end", options.table, backend_name()));
  for (const std::string& name : options.workloads) {
    if (std::ranges::count(rows, name, &TableRow::workload) == 0)
      throw InputError(fmt::format("{} has no {} entry for '{}'", options.table, backend_name(), name));
  }
  if (!options.workloads.empty())
    std::erase_if(rows, [&](const TableRow& row) { return std::ranges::count(options.workloads, row.workload) == 0; });
  return rows;
}

void take_problems(Job& job, const std::vector<TableRow>& table) {
  const WorkloadSpec& spec = job.workload->spec();
  for (const TableRow& row : table) {
    if (row.workload != spec.name) continue;
    Settings problem;
    for (const Axis& axis : spec.problem_axes) {
      if (const Value* value = row.problem.find(axis.name)) {
        problem.set(axis.name, checked(axis, *value));
      } else if (!axis.optional) {
        throw InputError(fmt::format("the table's {} {} has no {}", spec.name, row.problem.text(), axis.name));
      }
    }
    require_ranks(spec, problem);
    if (spec.derive) spec.derive(problem);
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

const TableRow& entry_for(const Job& job, const Settings& problem, const Machine& machine) {
  const auto& rows = job.entries.at(problem.key());
  const auto unfitness = [&, device = device_of(machine)](const TableRow& row) {
    return std::tuple(!device.matches(row.machine),
                      std::abs(row.machine.number_or("threads", 0) - machine.facts.number_or("threads", 0)),
                      row.machine.text_or("sampling", "") == "quick");
  };
  return *std::ranges::min_element(rows.rbegin(), rows.rend(), {}, unfitness);
}

int print_standings(const Plan& plan, const Journal& journal, double threshold) {
  std::map<std::string, std::size_t> counts;
  for (const Job& job : plan) {
    for (const Settings& problem : job.problems) {
      ProblemId id{.machine = {}, .workload = job.workload->name(), .problem = problem};
      std::pair<std::string, std::string> words{"unknown", "it was not measured"};
      for (const std::string& machine : journal.machines_of_last_command()) {
        id.machine = machine;
        if (const ProblemRecord* record = journal.find(id))
          words = standing_words(job, *record, journal.machine(machine), threshold);
      }
      ++counts[words.first];
      fmt::print("{:<8} {}\n", words.first, printable(id.text() + ": " + words.second));
    }
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
  fmt::print("\n{}{}\n", fmt::join(parts, ", "),
             counts.contains("stale") ? "; tune again, and commit the new table" : "");
  return counts.contains("stale") ? 1 : (counts.contains("unknown") ? 3 : 0);
}

}  // namespace teamtune
