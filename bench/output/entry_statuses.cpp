#include "output/entry_statuses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "journal/environment.hpp"
#include "runtime/measure/entry_here.hpp"
#include "support/escape.hpp"
#include "table/entry_status.hpp"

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

}  // namespace

StatusLine status_line(const TableRow& entry, const ProblemRecord& record, const Machine& machine, double threshold) {
  const auto line = [&](const char* word, const std::string& detail) {
    return StatusLine{.word = word, .text = record.planned_id().text() + ": " + detail};
  };
  const EntryStatus status = entry_status_of(entry.best, record, threshold);
  if (status.kind == EntryStatus::Kind::unknown) return line("unknown", status.detail);
  if (!device_of(machine).matches(entry.machine)) {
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

}  // namespace teamtune
