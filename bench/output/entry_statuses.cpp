#include "output/entry_statuses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "journal/environment.hpp"
#include "journal/machine.hpp"
#include "runtime/measure/entry_here.hpp"
#include "support/escape.hpp"
#include "support/wording.hpp"
#include "table/entry_status.hpp"
#include "table/entry_words.hpp"

namespace teamtune {
namespace {

// Empty when the entry was measured as this run is.
std::string other_conditions(const TableRow& entry, const Machine& machine) {
  std::vector<std::string> parts;
  for (const char* fact : {"threads", "cache"}) {
    const std::string here = machine.facts.text_or(fact, "");
    if (const std::string there = entry.machine.text_or(fact, here); there != here)
      parts.push_back(fmt::format("; tuned with {}={}, and checked with {}", fact, there, here));
  }
  for (const char* fact : {environment_fact, mpi_environment_fact}) {
    const std::string here = machine.facts.text_or(fact, "no variables");
    if (const std::string there = entry.machine.text_or(fact, "no variables"); there != here)
      parts.push_back(fmt::format("; tuned with {}, and checked with {}", there, here));
  }
  return fmt::to_string(fmt::join(parts, ""));
}

// Whether the problem still has every value that it had when the entry was made.
bool is_entry_of(const TableRow& entry, const Settings& problem) {
  Settings both = problem;
  both.update(entry.problem);
  return both == problem;
}

std::optional<StatusLine> site_status_line(const JudgedEntry& judged, const Journal& journal, double threshold) {
  const Machine& machine = journal.machine(judged.id.machine);
  if (!judged.fault.empty()) {
    const bool is_foreign = !is_used_on(machine, *judged.entry);
    return StatusLine{
        .word = is_foreign ? "foreign" : "stale",
        .text = judged.id.text() + ": " +
                (is_foreign ? "tuned for " + device_text(judged.entry->machine) + ", so not used here" : judged.fault)};
  }
  const ProblemRecord* record = journal.find(judged.id);
  if (record == nullptr) return std::nullopt;
  // A site takes the nearest entry at any size, and its own policy from one that keeps the default.
  TableRow entry = *judged.entry;
  entry.problem = record->id.problem;
  entry.best = record->incumbent.value_or(entry.best);
  return status_line(entry, *record, machine, threshold, judged.turned_down);
}

// The labels with no line. Other machines' entries count only if the table has nothing closer.
std::set<std::string> sites_not_met(const CheckedSites& sites, const std::set<std::string>& met,
                                    const Journal& journal) {
  const auto closeness = [&](const TableRow* entry) {
    int most = 0;
    for (const std::string& id : journal.machines_of_last_command()) {
      const Machine& machine = journal.machine(id);
      most = std::max(most, is_used_on(machine, *entry) ? 2 : (has_back_end_of(*entry, machine) ? 1 : 0));
    }
    return most;
  };
  int closest = 0;
  for (const TableRow* entry : sites.wanted) closest = std::max(closest, closeness(entry));
  std::set<std::string> labels;
  for (const TableRow* entry : sites.wanted) {
    if (closeness(entry) == closest && !met.contains(entry->workload)) labels.insert(entry->workload);
  }
  return labels;
}

}  // namespace

StatusLine status_line(const TableRow& entry, const ProblemRecord& record, const Machine& machine, double threshold,
                       const std::string& turned_down) {
  const auto line = [&](const char* word, const std::string& detail) {
    return StatusLine{.word = word, .text = record.planned_id().text() + ": " + detail};
  };
  const EntryStatus status = entry_status_of(entry.best, record, threshold, turned_down);
  if (status.kind == EntryStatus::Kind::unknown) return line("unknown", status.detail);
  if (const RankSpread tuned = spread_of(entry.machine); !tuned.is_like(spread_of(machine.facts)))
    return line("foreign", fmt::format("{}; tuned with {}, so not used here", status.detail, tuned.text()));
  if (!is_used_on(machine, entry)) {
    return line("foreign", fmt::format("{}; tuned on {} with {}, so not used here", status.detail,
                                       entry.machine.text_or("gpu", entry.machine.text_or("cpu", "?")),
                                       entry.machine.text_or("mpi", "no MPI")));
  }
  if (!is_entry_of(entry, record.id.problem))
    return line("stale", "its input has changed since it was " + entry.problem.text());
  const std::string conditions = other_conditions(entry, machine);
  if (status.kind == EntryStatus::Kind::holds) return line("holds", status.detail + conditions);
  // Losing, or being illegal, under other conditions says nothing about those that it was tuned for.
  const Measurement* winner = record.find(entry.best);
  const bool is_broken = winner == nullptr || (winner->status != Status::ok && winner->status != Status::skipped);
  return line(conditions.empty() || is_broken ? "stale" : "foreign", status.detail + conditions);
}

int print_statuses(const std::vector<StatusLine>& lines) {
  std::map<std::string, std::size_t> counts;
  for (const StatusLine& line : lines) {
    ++counts[line.word];
    fmt::print("{:<8} {}\n", line.word, printable(line.text));
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
  fmt::print("\n{}{}\n", fmt::join(parts, ", "),
             counts.contains("stale") ? "; tune again, and commit the new table" : "");
  return counts.contains("stale") ? 1 : (counts.contains("unknown") ? 3 : 0);
}

int print_site_statuses(const CheckedSites& sites, const Journal& journal) {
  std::vector<StatusLine> lines;
  std::set<std::string> met;
  for (const JudgedEntry& judged : sites.judged) {
    const auto line = site_status_line(judged, journal, sites.threshold);
    if (!line) continue;
    lines.push_back(*line);
    met.insert(judged.entry->workload);
  }
  const std::set<std::string> others = sites_not_met(sites, met, journal);
  if (sites.may_serve_others && !lines.empty()) {
    const int status = print_statuses(lines);
    if (!others.empty())
      fmt::print("note: this command has no launch that gets the table's entries for {}\n",
                 printable(in_a_list({others.begin(), others.end()})));
    return status;
  }
  for (const std::string& label : others)
    lines.push_back({.word = "unknown", .text = label + ": the command had no launch that gets this entry"});
  return print_statuses(lines);
}

}  // namespace teamtune
