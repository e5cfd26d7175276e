#include "output/standings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <teamtune/escape.hpp>
#include <teamtune/standing.hpp>

#include "journal/environment.hpp"
#include "plan/table_entries.hpp"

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

// The word for a problem, and what follows it.
std::pair<std::string, std::string> standing_words(const Job& job, const ProblemRecord& record, const Machine& machine,
                                                   double threshold) {
  const TableRow& entry = entry_for(job, record, machine);
  const Standing standing = standing_of(entry.best, record, threshold);
  if (standing.kind == Standing::Kind::unknown) return {"unknown", standing.detail};
  if (!device_of(machine).matches(entry.machine)) {
    return {"foreign", fmt::format("{}; tuned on {} with {}, so not used here", standing.detail,
                                   entry.machine.text_or("gpu", entry.machine.text_or("cpu", "?")),
                                   entry.machine.text_or("mpi", "no MPI"))};
  }
  if (!is_entry_of(entry, record.id.problem))
    return {"stale", "its input has changed since it was " + entry.problem.text()};
  const std::string conditions = other_conditions(entry, machine);
  if (standing.kind == Standing::Kind::holds) return {"holds", standing.detail + conditions};
  // Losing, or being illegal, under other conditions says nothing about those that it was tuned for.
  const Measurement* winner = record.find(entry.best);
  const bool is_broken = winner == nullptr || (winner->status != Status::ok && winner->status != Status::skipped);
  return {conditions.empty() || is_broken ? "stale" : "foreign", standing.detail + conditions};
}

}  // namespace

int print_standings(const Plan& plan, const Journal& journal) {
  std::map<std::string, std::size_t> counts;
  for (const Job& job : plan.jobs) {
    for (const Settings& problem : job.problems) {
      ProblemId id{.machine = {}, .workload = job.workload->name(), .problem = problem};
      std::pair<std::string, std::string> words{"unknown", "it was not measured"};
      for (const std::string& machine : journal.machines_of_last_command()) {
        id.machine = machine;
        if (const ProblemRecord* record = journal.find_planned(id))
          words = standing_words(job, *record, journal.machine(machine), plan.request.threshold);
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
