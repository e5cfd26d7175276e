#include "runtime/online/online_table.hpp"

#include <algorithm>
#include <filesystem>
#include <teamtune/detail/apply.hpp>

#include "journal/environment.hpp"
#include "platform/build_facts.hpp"
#include "platform/runtime.hpp"
#include "support/text.hpp"
#include "support/warn.hpp"
#include "table/answering.hpp"
#include "table/table_outline.hpp"

namespace teamtune {
namespace {

constexpr const char* checked_launches_fact = "checked_launches";

std::vector<TableRow> entries_for_this_device(const std::string& table, const std::string& workload) {
  if (!std::filesystem::exists(table)) return {};
  try {
    const TableOutline outline(table);
    const Device device = this_device();
    std::vector<TableRow> rows;
    for (const EntryOutline* entry : outline.entries_of(workload)) {
      if (device.matches(outline.machine_of(*entry))) rows.push_back(outline.row_of(*entry));
    }
    return rows;
  } catch (const InputError& error) {
    warn_once(error.what(), Speakers::first_ranks);
    return {};
  }
}

// The first legal config that agrees with the winner on the axes that both have; else the size of the space.
std::size_t place_of(const Settings& winner, const Space& space) {
  const auto agrees = [&](const Candidate& candidate) {
    return candidate.skip_reason.empty() && std::ranges::all_of(candidate.config, [&](const auto& axis) {
             const Value* theirs = winner.find(axis.first);
             return theirs == nullptr || *theirs == axis.second;
           });
  };
  return std::ranges::find_if(space, agrees) - space.begin();
}

bool is_verified(const TableRow& row) {
  return row.machine.text_or("sampling", "") == "online" ? row.facts.find(checked_launches_fact) != nullptr
                                                         : !is_unverified(row.facts);
}

}  // namespace

Machine online_machine() {
  Settings facts = build_facts(backend());
  facts.update(environment_facts(false));
  facts.update({{"mpi", "any"}, {"cache", "warm"}, {"sampling", "online"}});
  return {.id = digest(facts.key()), .facts = facts, .warnings = {}};
}

OnlineStart find_start(const std::string& table, const ProblemId& id, const Space& space) {
  OnlineStart start;
  const Settings asker = asker_with(this_device().threads);
  std::vector<TableRow> rows = entries_for_this_device(table, id.workload);
  std::erase_if(rows, [&](const TableRow& row) { return place_of(row.best, space) == space.size(); });
  if (const TableRow* nearest = answering_entry(rows, id.problem, asker).entry)
    start.config = place_of(nearest->best, space);
  // An entry with other axes than this tuner's is a good start, but it must not hide the tuner's own.
  std::erase_if(rows, [&](const TableRow& row) {
    return row.best != space[place_of(row.best, space)].config || !is_verified(row);
  });
  const auto own = answering_entry(rows, id.problem, asker);
  return own.is_exact ? OnlineStart{.config = place_of(own.entry->best, space), .is_settled = true} : start;
}

void save_winner(const std::string& table, Entry entry, int checked_launches) {
  entry.best.facts.set(checked_launches_fact, checked_launches);
  add_online_entry(table, entry);
}

}  // namespace teamtune
