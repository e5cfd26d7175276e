#include "output/site_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "output/entry_statuses.hpp"
#include "output/site_survey.hpp"
#include "output/summary.hpp"
#include "output/winners.hpp"
#include "platform/process/command_line.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"

namespace teamtune {
namespace {

// One line for each reason.
std::string notes_text(const std::vector<SiteNote>& notes) {
  std::map<std::string, std::set<std::string>> by_reason;
  for (const SiteNote& note : notes) by_reason[note.reason].insert(note.id.text());
  std::string text;
  for (const auto& [reason, sites] : by_reason) {
    text += fmt::format("note: {} '{}': {}\n", sites.size() == 1 ? "site" : "sites",
                        printable(fmt::to_string(fmt::join(sites, "', '"))), printable(reason));
  }
  return text;
}

}  // namespace

bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  constexpr std::size_t few_sites = 8;
  auto records = records_met(journal, events);
  // A note says why these have nothing.
  std::erase_if(records, [&](const ProblemRecord* record) {
    return record->measurements().empty() && record->abandoned.empty() &&
           std::ranges::any_of(events, [&](const SiteEvent& event) {
             return event.kind == SiteEvent::Kind::waits && site_name(event.id) == site_name(record->id);
           });
  });
  fmt::print("{}",
             summarize(journal, records,
                       request.details || records.size() <= few_sites ? Detail::always : Detail::for_few_problems));
  fmt::print("{}", notes_text(site_notes(request, journal, events)));
  for (const TunedProgram& program : tuned_programs(journal)) {
    if (program.machine->id == journal.machine_of_last_command() &&
        program.command == printable(shell_text(request.application)))
      fmt::print("{}", winners_as_cpp(program, request.details));
  }
  return std::ranges::any_of(records, [](const ProblemRecord* record) { return !record->confirmation.empty(); });
}

std::vector<TableRow> site_entries_to_check(const Request& request) {
  std::vector<TableRow> rows = read_table(request.table);
  std::erase_if(rows,
                [&](const TableRow& row) { return !is_for_sites(row.machine) || !wants_site(request, row.workload); });
  if (rows.empty())
    throw InputError(
        fmt::format("{} has no entry for {} site", request.table, request.workloads.empty() ? "any" : "such a"));
  return rows;
}

int print_site_statuses(const Request& request, const std::vector<TableRow>& table, const Journal& journal,
                        const std::vector<SiteEvent>& events) {
  std::vector<StatusLine> lines;
  std::set<std::string> said;
  for (const ProblemRecord* record : records_met(journal, events)) {
    const Machine& machine = journal.machine(record->id.machine);
    auto entry = entry_here(table, record->id, machine);
    if (!entry) continue;
    // A site takes the nearest entry at any size, and its own policy from one that keeps the default.
    entry->problem = record->id.problem;
    entry->best = record->incumbent.value_or(entry->best);
    lines.push_back(status_line(*entry, *record, machine, request.threshold));
    for (const SiteEvent& event : events) {
      if (event.kind == SiteEvent::Kind::stale && event.id.key() == record->id.key())
        lines.back() = {.word = "stale", .text = record->id.text() + ": " + event.text};
    }
    said.insert(entry->workload);
  }
  const auto is_for_this_back_end = [&](const TableRow& row) {
    return std::ranges::any_of(journal.machines_of_last_command(), [&](const std::string& machine) {
      return has_back_end_of(row, journal.machine(machine));
    });
  };
  const bool has_any_here = std::ranges::any_of(table, is_for_this_back_end);
  for (const TableRow& row : table) {
    if ((has_any_here && !is_for_this_back_end(row)) || !said.insert(row.workload).second) continue;
    lines.push_back({.word = "unknown", .text = row.workload + ": the command had no launch that gets this entry"});
  }
  return print_statuses(lines);
}

}  // namespace teamtune
