#include "run/supervisor/table_check.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <teamtune/errors.hpp>

#include "journal/machine.hpp"
#include "run/supervisor/program_proof.hpp"
#include "runtime/measure/entry_here.hpp"
#include "support/escape.hpp"
#include "table/entry_keys.hpp"
#include "table/entry_status.hpp"
#include "table/stored_proofs.hpp"
#include "table/table_text.hpp"

namespace teamtune {
namespace {

bool is_to_be_checked(const Request& request, const TableRow& entry) {
  return is_for_sites(entry.machine) && wants_site(request, entry.workload);
}

bool is_used_here(const JudgedEntry& judged, const Journal& journal) {
  return judged.fault.empty() && is_used_on(journal.machine(judged.id.machine), *judged.entry);
}

bool is_for_its_kernel(const JudgedEntry& judged, const Journal& journal) {
  const ProblemRecord* record = journal.find(judged.id);
  const Measurement* own = record != nullptr ? record->find(record->default_config) : nullptr;
  return own != nullptr &&
         kernel_key(judged.id.workload, own->facts) == kernel_key(judged.entry->workload, judged.entry->facts);
}

// An entry for another kernel than its label's is either stale or another application's. It is the latter if some
// entries apply, but none from its build.
std::vector<JudgedEntry> judged_entries(const StoredTable& table, const std::vector<SiteEvent>& events,
                                        const Journal& journal) {
  std::vector<JudgedEntry> all;
  std::set<std::string> problems;
  std::set<std::string> builds;
  for (const SiteEvent& event : events) {
    if (event.kind != SiteEvent::Kind::judged || !problems.insert(event.id.key()).second) continue;
    const TableRow* entry = event.launch < std::ssize(table.entries) ? &table.entries[event.launch].row : nullptr;
    if (entry == nullptr || entry->workload != event.id.workload)
      throw RunError("the table has changed while it was checked");
    all.push_back({.entry = entry, .id = event.id, .fault = event.text});
    if (is_used_here(all.back(), journal)) builds.insert(entry->machine.text_or("build", ""));
  }
  std::erase_if(all, [&](const JudgedEntry& judged) {
    return !judged.fault.empty() && !builds.empty() && !builds.contains(judged.entry->machine.text_or("build", "")) &&
           !is_for_its_kernel(judged, journal);
  });
  return all;
}

// The winners that the command's launches get. Not every launch is timed, so they include those for other sizes of its
// kernels. Each has the entry's own problem.
std::vector<JudgedEntry> winners_in_use(const StoredTable& table, const std::vector<JudgedEntry>& judged,
                                        const Journal& journal) {
  std::map<std::string, std::vector<JudgedEntry>> by_kernel;
  for (const JudgedEntry& one : judged) {
    if (is_used_here(one, journal)) by_kernel[kernel_key(one.entry->workload, one.entry->facts)].push_back(one);
  }
  std::vector<JudgedEntry> winners;
  for (const StoredEntry& stored : table.entries) {
    const TableRow& entry = stored.row;
    if (entry.best == entry.default_config) continue;
    std::vector<JudgedEntry> used = by_kernel[kernel_key(entry.workload, entry.facts)];
    std::erase_if(used, [&](const JudgedEntry& one) { return !is_used_on(journal.machine(one.id.machine), entry); });
    const auto hides_it = [&](const JudgedEntry& one) { return asked_problem(*one.entry) == asked_problem(entry); };
    const bool is_judged = std::ranges::count(used, &entry, &JudgedEntry::entry) > 0;
    if (!used.empty() && (is_judged || std::ranges::none_of(used, hides_it)))
      winners.push_back({.entry = &entry, .id = {used.front().id.machine, entry.workload, entry.problem}});
  }
  return winners;
}

std::string key_of(const Winner& winner) { return winner.id.key() + winner.config.key(); }

// The superuser may write any file, and a new one can take the place of any.
bool is_read_only(const std::filesystem::path& file) {
  using std::filesystem::perms;
  const perms writing = perms::owner_write | perms::group_write | perms::others_write;
  return ::access(file.c_str(), W_OK) != 0 || (std::filesystem::status(file).permissions() & writing) == perms::none;
}

}  // namespace

TableCheck::TableCheck(const Request& request) : request_(request), table_(read_stored_table(request.table)) {
  if (std::ranges::none_of(table_.entries,
                           [&](const StoredEntry& entry) { return is_to_be_checked(request, entry.row); }))
    throw InputError(
        fmt::format("{} has no entry for {} site", request.table, request.workloads.empty() ? "any" : "such a"));
}

void TableCheck::prove(Program& program, SiteRuns& runs, JournalWriter& journal) {
  const Journal& state = journal.state();
  const std::vector<JudgedEntry> judged = judged_entries(table_, runs.events(), state);
  if (std::ranges::none_of(judged, [&](const JudgedEntry& one) { return is_used_here(one, state); })) return;
  check_rivals(judged, program, runs, journal);
  prove_winners(winners_in_use(table_, judged, state), program, runs, state);
}

// A config that tune would turn down is no reason to tune again. Whole runs cost much and can err on a busy machine, so
// they are only for the entries whose winner was once left out.
void TableCheck::check_rivals(const std::vector<JudgedEntry>& judged, Program& program, SiteRuns& runs,
                              JournalWriter& journal) {
  std::set<const TableRow*> without_winner;
  for (const StoredEntry& entry : table_.entries) {
    if (entry.fields.contains("left_out")) without_winner.insert(&entry.row);
  }
  std::set<std::string> beaten;
  std::set<std::string> suspects;
  for (const JudgedEntry& one : judged) {
    const ProblemRecord* record = is_used_here(one, journal.state()) ? journal.state().find(one.id) : nullptr;
    if (record == nullptr || !record->incumbent ||
        entry_status_of(*record->incumbent, *record, request_.threshold).kind != EntryStatus::Kind::stale)
      continue;
    beaten.insert(one.id.key());
    if (without_winner.contains(one.entry)) suspects.insert(one.id.key());
  }
  if (!beaten.empty()) wrong_rivals_ = faults_of_winners(beaten, suspects, request_, program, runs, journal);
}

void TableCheck::prove_winners(const std::vector<JudgedEntry>& suspects, Program& program, SiteRuns& runs,
                               const Journal& journal) {
  Winners winners;
  std::map<std::string, std::vector<JudgedEntry>> by_winner;
  for (const JudgedEntry& suspect : suspects) {
    const Winner winner{suspect.id, suspect.entry->best};
    std::vector<JudgedEntry>& alike = by_winner[key_of(winner)];
    if (alike.empty()) winners.push_back(winner);
    alike.push_back(suspect);
  }

  const auto write_table_with = [&](const Winners& some) {
    std::map<const TableRow*, bool> is_on;
    for (const JudgedEntry& suspect : suspects) is_on[suspect.entry] = false;
    for (const Winner& winner : some) {
      for (const JudgedEntry& suspect : by_winner[key_of(winner)]) is_on[suspect.entry] = true;
    }
    StoredTable trial = table_;
    for (std::size_t i = 0; i < trial.entries.size(); ++i) {
      const TableRow& entry = table_.entries[i].row;
      if (!is_on.try_emplace(&entry, wants_site(request_, entry.workload)).first->second)
        trial.entries[i].fields["best"] = encode(entry.default_config);
    }
    save_table(program.table_file(), std::move(trial));
  };
  const auto blame = [&](const Winner& winner, const LeftOut& fault) {
    for (const JudgedEntry& suspect : by_winner[key_of(winner)])
      faults_.push_back({.entry = suspect.entry, .id = suspect.id, .fault = fault.reason});
  };

  write_table_with(winners);
  Reorderings reorderings;
  std::optional<std::vector<KernelFault>> wrong;
  while (!wrong) wrong = runs.check(winners, reorderings);
  for (const KernelFault& fault : *wrong) {
    if (fault.launch > 0) blame(fault.winner, {.config = fault.winner.config, .reason = fault.reason});
  }
  if (!faults_.empty()) return;
  ProgramProof proof = prove_program(
      request_, program, journal,
      {.winners = winners, .reorderings = reorderings, .write_table_with = write_table_with, .blame = blame});
  if (faults_.empty()) proof_ = std::move(proof);
}

int TableCheck::conclude(const std::vector<SiteEvent>& events, const Journal& journal) const {
  std::vector<JudgedEntry> judged = judged_entries(table_, events, journal);
  for (JudgedEntry& one : judged) {
    if (const auto rival = wrong_rivals_.find(one.id.key()); rival != wrong_rivals_.end())
      one.turned_down = rival->second;
  }
  for (const JudgedEntry& fault : faults_) {
    if (std::ranges::count(judged, fault.entry, &JudgedEntry::entry) == 0) judged.push_back(fault);
    for (JudgedEntry& one : judged) {
      if (one.entry == fault.entry) one.fault = fault.fault;
    }
  }
  std::vector<const TableRow*> wanted;
  for (const StoredEntry& entry : table_.entries) {
    if (is_to_be_checked(request_, entry.row)) wanted.push_back(&entry.row);
  }
  if (proof_) fmt::print("{}\n\n", program_sentence(*proof_));
  const bool is_own_file = !is_made_from_journal(request_.table) && request_.workloads.empty();
  const int status = print_site_statuses(
      {.judged = judged, .wanted = wanted, .may_serve_others = is_own_file, .threshold = request_.threshold}, journal);
  if (status != 0 || !proof_ || !is_own_file) return status;
  try {
    record_proof(journal);
  } catch (const std::runtime_error& error) {
    fmt::print("note: the proof is not recorded: {}\n", printable(error.what()));
  }
  return status;
}

void TableCheck::record_proof(const Journal& journal) const {
  const std::string file = table_in(request_.table);
  const Json proof = stored_proof(*proof_, journal.machines());
  const Descriptor lock = lock_table(file);
  // Another check may have added its own proof meanwhile.
  StoredTable table = read_stored_table(file);
  if (in_file(file, [&] { return std::ranges::count(table.programs, proof_key(proof), proof_key); }) > 0) return;
  if (what_is_proved(proof, table.entries) != what_is_proved(proof, table_.entries))
    throw RunError(file + " has changed while it was checked");
  if (is_read_only(file)) throw RunError(file + " is read-only");
  const bool keeps_layout = table_text(table) == read_file(file);
  add_proof(table, proof);
  save_table(file, std::move(table));
  fmt::print("The proof is now recorded in {}{}\n", printable(file),
             keeps_layout ? "" : fmt::format(", which is laid out anew as a table of version {}", table_version));
}

}  // namespace teamtune
