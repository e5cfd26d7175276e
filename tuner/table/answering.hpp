#pragma once

// The one rule for which entry of a table answers a query. The exported header spells it again, in C++11.

#include <optional>
#include <set>
#include <span>
#include <teamtune/lookup.hpp>

namespace teamtune {

/// What the rule needs to know of the process that asks.
struct Asker {
  double threads = 0;
  /// From `environment_facts`, or a machine record.
  Settings environment;
};

struct Answering {
  std::size_t index;
  Match match;
};

/// Of one workload's entries for the asker's device, in the table's order: the nearest with the same words. Then comes
/// the one that assumes least, the one with the most similar threads, the least `demerit`, and last the latest.
std::optional<Answering> answering_entry(std::span<const TableRow> entries, const Settings& problem, const Asker& asker,
                                         const std::set<std::size_t>& refused = {});

/// Whether its winner was wrong on another problem, so that it answers for no other.
bool is_exact_only(const TableRow& entry);

/// Most for an entry that was tuned with other variables, and less for one from a quick or online run.
int demerit(const TableRow& entry, const Settings& environment);

}  // namespace teamtune
