#include "output/site_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "output/entry_statuses.hpp"
#include "output/summary.hpp"
#include "runtime/measure/entry_here.hpp"
#include "runtime/measure/site_plan.hpp"
#include "runtime/site_names.hpp"
#include "support/escape.hpp"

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

// Why sites, or some of their sizes, have no problem in the summary: the sites for each reason.
std::map<std::string, std::set<std::string>> notes_on(const Request& request, const Journal& journal,
                                                      const std::vector<SiteEvent>& events) {
  using enum SiteEvent::Kind;
  std::set<std::string> explained;
  std::set<std::string> tuned;
  std::set<std::string> waiting;
  for (const SiteEvent& event : events) {
    if (event.kind == met || event.kind == passed_over) explained.insert(site_name(event.id));
    if (event.kind == waits) waiting.insert(site_name(event.id));
    if (const ProblemRecord* record = event.kind == met ? journal.find(event.id) : nullptr;
        record != nullptr && !record->confirmation.empty())
      tuned.insert(site_name(event.id));
  }
  std::map<std::string, std::set<std::string>> notes;
  for (const SiteEvent& event : events) {
    if (event.kind == passed_over || (event.kind == waits && !tuned.contains(site_name(event.id)))) {
      notes[event.text].insert(event.id.text());
    } else if (event.kind == met && journal.find(event.id) == nullptr && !waiting.contains(site_name(event.id))) {
      notes["it was not started; the same command goes on from there"].insert(event.id.text());
    } else if (event.kind == reached && wants_site(request, event.id.workload) &&
               !explained.contains(site_name(event.id))) {
      notes[std::string("it had no launch with any work") +
            (request.skipped_launches > 0 ? " after those that --skip passes" : "")]
          .insert(event.id.text());
    }
  }
  return notes;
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
  for (const auto& [reason, sites] : notes_on(request, journal, events)) {
    fmt::print("note: {} '{}': {}\n", sites.size() == 1 ? "site" : "sites",
               printable(fmt::to_string(fmt::join(sites, "', '"))), printable(reason));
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
