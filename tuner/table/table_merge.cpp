#include "table/table_merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "journal/roles.hpp"
#include "table/entry_keys.hpp"
#include "table/entry_words.hpp"
#include "table/faults.hpp"
#include "table/stored_proofs.hpp"

namespace teamtune {
namespace {

using KnownFaults = std::map<std::string, ConfigFault>;

struct PlacedEntry {
  StoredEntry entry;
  std::string source;
  std::size_t place;
};

// One table's entries with one key. A results folder has several if it has joined several builds.
using EqualEntries = std::vector<PlacedEntry>;

bool is_from_full_run(const TableRow& entry) { return entry.machine.text_or("sampling", "full") == "full"; }

// The one that a lookup takes.
const PlacedEntry& in_effect(const EqualEntries& entries) {
  return *std::ranges::max_element(
      entries, {}, [](const PlacedEntry& one) { return std::pair(is_from_full_run(one.entry.row), one.place); });
}

std::string subject_of(const TableRow& entry) {
  return fmt::format("{} ({})", problem_text(entry), conditions_text(entry.machine));
}

// Why the later entry does not displace the earlier; empty when it does.
std::string weakness_of(const TableRow& later, const TableRow& earlier) {
  if (later.is_undecided != earlier.is_undecided) return later.is_undecided ? "undecided" : "";
  return is_from_full_run(earlier) && !is_from_full_run(later) ? "from a quick run" : "";
}

class TableMerger {
 public:
  explicit TableMerger(const std::vector<NamedTable>& inputs) {
    for (const NamedTable& input : inputs) {
      in_file(input.name, [&] {
        for (const auto& [key, fault] : faults_known_to(input.table)) {
          faults_.try_emplace(key, fault);
          finders_.try_emplace(key, input.name);
        }
        for (const Json& item : input.table.faults) listed_faults_.insert(ConfigFault(item).key());
      });
    }
  }

  void add(NamedTable input) {
    note_proofs(input);
    ++tables_;
    merged_.table.unknown_fields.update(input.table.unknown_fields);
    bar_faults(input);
    std::map<std::string, EqualEntries> later;
    for (StoredEntry& entry : input.table.entries) {
      EqualEntries& equals = later[entry_key(entry.row)];
      equals.push_back({.entry = std::move(entry), .source = input.name, .place = places_++});
    }
    for (auto& [key, equals] : later) {
      EqualEntries& earlier = entries_[key];
      earlier = earlier.empty() ? std::move(equals) : settle(std::move(earlier), std::move(equals));
    }
  }

  MergedTable finish() && {
    std::vector<PlacedEntry*> all;
    for (auto& [key, equals] : entries_) {
      for (PlacedEntry& one : equals) all.push_back(&one);
    }
    std::ranges::stable_sort(all, {}, &PlacedEntry::place);
    merged_.table.entries.reserve(all.size());
    for (PlacedEntry* one : all) merged_.table.entries.push_back(std::move(one->entry));
    const KnownFaults told = faults_known_to(merged_.table);
    for (const auto& [key, fault] : faults_) {
      if (listed_faults_.contains(key) || !told.contains(key)) merged_.table.faults.push_back(fault.item());
    }
    carry_proofs();
    return std::move(merged_);
  }

 private:
  struct Proof {
    Json item;
    std::vector<std::string> answers;
    std::size_t table;
  };

  void note_proofs(const NamedTable& input) {
    if (input.table.programs.empty()) return;
    ProvedAnswers answers(input.table.entries);
    for (const Json& proof : input.table.programs) {
      in_file(input.name + ": programs", [&] { return gain_in(proof); });
      proofs_.push_back({.item = proof, .answers = answers.of(proof), .table = tables_});
    }
  }

  // A table has drawn its own conclusions from the faults that it knows.
  void bar_faults(NamedTable& input) {
    const KnownFaults own = faults_known_to(input.table);
    for (const auto& item : faults_) {
      if (own.contains(item.first)) continue;
      const ConfigFault& fault = item.second;
      const std::string& finder = finders_.at(item.first);
      std::erase_if(input.table.entries, [&](const StoredEntry& entry) {
        if (!fault.has_won(entry.row) || !fault.is_on_problem_of(entry.row)) return false;
        merged_.findings.push_back(fmt::format("fault: {}: {} of {} is left out, since {} found it wrong: {}",
                                               subject_of(entry.row), winner_text(entry.row), input.name, finder,
                                               fault.reason()));
        return true;
      });
      for (auto& [fields, row] : input.table.entries) {
        if (!fault.has_won(row) || row.facts.find(wrong_at_fact) != nullptr) continue;
        row.facts.set(wrong_at_fact, fault.problem());
        fields["facts"][wrong_at_fact] = fault.problem();
        merged_.findings.push_back(
            fmt::format("fault: {}: {} of {} now answers for no other problem, since {} found it wrong at {}",
                        subject_of(row), winner_text(row), input.name, finder, fault.problem()));
      }
    }
  }

  EqualEntries settle(EqualEntries earlier, EqualEntries later) {
    std::vector<std::size_t> places;
    for (const PlacedEntry& one : is_ordered_by_age(later.front().entry.row) ? later : earlier)
      places.push_back(one.place);
    EqualEntries kept = std::move(displaces(in_effect(later), in_effect(earlier)) ? later : earlier);
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i].place = places[std::min(i, places.size() - 1)];
    return kept;
  }

  bool displaces(const PlacedEntry& later, const PlacedEntry& earlier) {
    if (decision_key(later.entry.row) == decision_key(earlier.entry.row)) return false;
    const std::string weakness = weakness_of(later.entry.row, earlier.entry.row);
    const auto side = [](const PlacedEntry& one) { return winner_text(one.entry.row) + " of " + one.source; };
    merged_.findings.push_back(
        fmt::format("conflict: {}: {}", subject_of(later.entry.row),
                    weakness.empty() ? fmt::format("{} replaces {}", side(later), side(earlier))
                                     : fmt::format("{} stays, since {} is {}", side(earlier), side(later), weakness)));
    return weakness.empty();
  }

  // Of the proofs of one command that hold, those of the earliest table stay.
  void carry_proofs() {
    if (proofs_.empty()) return;
    ProvedAnswers answers(merged_.table.entries);
    std::map<std::string, std::size_t> provers;
    for (const Proof& proof : proofs_) {
      if (proof.answers == answers.of(proof.item) &&
          provers.try_emplace(proof_key(proof.item), proof.table).first->second == proof.table)
        merged_.table.programs.push_back(proof.item);
    }
    for (const Proof& proof : proofs_) {
      if (!provers.try_emplace(proof_key(proof.item), proof.table).second) continue;
      merged_.has_lost_proof = true;
      merged_.findings.push_back(
          fmt::format("unproved: {} ({}) may get other entries now, so its whole-program proof is not kept",
                      gain_in(proof.item).command, conditions_text(machine_facts_of(proof.item))));
    }
  }

  KnownFaults faults_;
  /// By a fault's key, the first table that knows it.
  std::map<std::string, std::string> finders_;
  std::set<std::string> listed_faults_;
  std::map<std::string, EqualEntries> entries_;
  std::vector<Proof> proofs_;
  std::size_t places_ = 0;
  std::size_t tables_ = 0;
  MergedTable merged_;
};

}  // namespace

MergedTable merge_tables(std::vector<NamedTable> inputs) {
  TableMerger merger(inputs);
  for (NamedTable& input : inputs) merger.add(std::move(input));
  return std::move(merger).finish();
}

}  // namespace teamtune
