#include "table/entries.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ostream>
#include <set>

#include "journal/machine.hpp"
#include "journal/proof.hpp"
#include "journal/roles.hpp"
#include "support/json.hpp"
#include "table/answering.hpp"
#include "table/stored_proofs.hpp"
#include "table/table_text.hpp"

namespace teamtune {
namespace {

bool is_same_device(const Settings& a, const Settings& b) {
  const auto agrees = [&](const char* fact) { return a.text_or(fact, "") == b.text_or(fact, ""); };
  return agrees("backend") && agrees(a.find("gpu") != nullptr ? "gpu" : "cpu") && has_world(a) == has_world(b) &&
         (!has_world(a) || agrees("mpi"));
}

// For each machine and workload, the records of the newer builds on that device.
auto newer_records(const Journal& journal) {
  // Of two builds with one time, the one that the journal names later is the newer.
  const auto age = [&](const Machine& machine) { return std::pair(journal.time_of(machine.id), &machine); };
  std::map<std::string, std::vector<std::string>> older;
  for (const Machine& late : journal.machines()) {
    const auto is_this_build = [&](const Machine& other) {
      return other.facts.text_or("build", "") == late.facts.text_or("build", "");
    };
    for (const Machine& early : journal.machines()) {
      if (!is_this_build(early) && is_same_device(early.facts, late.facts) && age(early) < age(late))
        older[late.id].push_back(early.id);
    }
  }
  std::map<std::pair<std::string, std::string>, std::vector<const ProblemRecord*>> newer;
  for (const ProblemRecord& record : journal.problems()) {
    for (const std::string& early : older[record.id.machine]) newer[{early, record.id.workload}].push_back(&record);
  }
  return newer;
}

// As two applications that share a label have.
bool has_other_kernel(const ProblemRecord& record, const Entry& entry) {
  const std::string ours = entry.best.facts.text_or(kernel_fact, "");
  return !ours.empty() && !record.confirmation.empty() &&
         record.confirmation.front().facts.text_or(kernel_fact, ours) != ours;
}

bool is_overruled(const Entry& entry, const std::vector<const ProblemRecord*>& newer) {
  const Settings& winner = entry.best.config;
  bool is_covered = false;
  bool has_passed = false;
  for (const ProblemRecord* record : newer) {
    if (has_other_kernel(*record, entry)) continue;
    const Measurement* again = record->find(winner);
    if ((again != nullptr && again->status > Status::skipped) || record->left_out.contains(winner.key())) return true;
    if (!problem_distance(record->id.problem, entry.id.problem)) continue;
    is_covered = true;
    has_passed = has_passed || (again != nullptr && again->status == Status::ok && !record->confirmation.empty() &&
                                why_left_out(*record, winner).empty());
  }
  return is_covered && !has_passed;
}

// A config that fails at one size may fail at any that was not tried.
void mark_where_wrong(std::vector<Entry>& entries, const Journal& journal) {
  std::map<std::string, const ProblemRecord*> failures;
  const auto key = [](const ProblemId& id, const Settings& config) {
    return id.machine + id.workload + id.problem.text_or(kernel_fact, "") + config.key();
  };
  for (const ProblemRecord& record : journal.problems()) {
    for (const Measurement& measurement : record.measurements()) {
      if (measurement.status == Status::wrong) failures.emplace(key(record.id, measurement.config), &record);
    }
  }
  for (Entry& entry : entries) {
    const auto found = failures.find(key(entry.id, entry.best.config));
    if (found != failures.end() && entry.best.config != entry.default_config)
      entry.best.facts.set(wrong_at_fact, found->second->id.problem.text());
  }
}

// A lookup must come to the input files as they were last seen, and to the newest build.
std::vector<Entry> entries_where(const Journal& journal, bool overruled, const EntryOf& entry_of) {
  auto newer = newer_records(journal);
  std::array<std::vector<Entry>, 3> parts;
  for (const ProblemRecord& record : journal.problems()) {
    auto entry = entry_of ? entry_of(record) : make_entry(journal, record);
    if (!entry) continue;
    const auto& records = newer[{record.id.machine, record.id.workload}];
    if (is_overruled(*entry, records) != overruled) continue;
    const bool is_current = journal.find_planned(record.planned_id()) == &record;
    parts.at(!records.empty() ? 0 : (is_current ? 2 : 1)).push_back(std::move(*entry));
  }
  std::ranges::stable_sort(parts[0], {}, [&](const Entry& entry) { return journal.time_of(entry.id.machine); });
  std::vector<Entry> entries;
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(entries));
  mark_where_wrong(entries, journal);
  return entries;
}

}  // namespace

std::vector<Entry> table_entries(const Journal& journal, const EntryOf& entry_of) {
  return entries_where(journal, false, entry_of);
}

std::vector<Entry> outdated_entries(const Journal& journal) { return entries_where(journal, true, nullptr); }

std::vector<ProgramProof> programs_of(const Journal& journal, const std::vector<Entry>& entries) {
  std::vector<ProgramProof> programs = journal.programs();
  if (programs.empty()) return programs;
  std::set<std::string> in_effect;
  for (const Entry& entry : entries) in_effect.insert(entry.id.key() + entry.best.config.key());
  std::erase_if(programs, [&](const ProgramProof& proof) {
    return !std::ranges::all_of(
        proof.winners, [&](const Winner& winner) { return in_effect.contains(winner.id.key() + winner.config.key()); });
  });
  return programs;
}

void write_table(std::ostream& out, const std::vector<Entry>& entries, const std::vector<Json>& programs) {
  StoredTable table{.programs = programs};
  for (const Entry& entry : entries) table.entries.emplace_back(encode(entry));
  out << table_text(std::move(table));
}

void write_table(std::ostream& out, const Journal& journal) {
  const std::vector<Entry> entries = table_entries(journal);
  std::vector<Json> programs;
  for (const ProgramProof& proof : programs_of(journal, entries))
    programs.push_back(stored_proof(proof, journal.machines()));
  write_table(out, entries, programs);
}

}  // namespace teamtune
