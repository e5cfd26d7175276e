#include "output/site_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "output/entry_statuses.hpp"
#include "output/summary.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/site_plan.hpp"

namespace teamtune {
namespace {

std::vector<const ProblemRecord*> records_met(const Journal& journal, const std::vector<SiteEvent>& events) {
  std::vector<const ProblemRecord*> records;
  for (const SiteEvent& event : events) {
    const ProblemRecord* record = event.kind == SiteEvent::Kind::met ? journal.find(event.id) : nullptr;
    if (record != nullptr && std::ranges::count(records, record) == 0) records.push_back(record);
  }
  return records;
}

// Why sites, or some of their sizes, have no problem in the summary.
std::set<std::string> notes_on(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  using enum SiteEvent::Kind;
  std::set<std::string> notes;
  for (const SiteEvent& event : events) {
    const std::string& label = event.id.workload;
    const auto explains = [&](const SiteEvent& other) {
      return other.id.workload == label && (other.kind == met || other.kind == passed_over);
    };
    if (event.kind == passed_over) {
      notes.insert(fmt::format("site '{}': {}", label, event.text));
    } else if (event.kind == met && journal.find(event.id) == nullptr) {
      notes.insert(fmt::format("{} was not started; the same command goes on from there", event.id.text()));
    } else if (event.kind == reached && wants_site(request, label) && std::ranges::none_of(events, explains)) {
      notes.insert(fmt::format("site '{}': it had no launch with any work{}", label,
                               request.skipped_launches > 0 ? " after those that --skip passes" : ""));
    }
  }
  return notes;
}

}  // namespace

bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events) {
  const auto records = records_met(journal, events);
  fmt::print("{}", summarize(journal, records));
  for (const std::string& note : notes_on(request, journal, events)) fmt::print("note: {}\n", printable(note));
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
