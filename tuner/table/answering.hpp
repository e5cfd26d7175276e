#pragma once

// The rule of entry_rule.hpp, on the rows of a table file.

#include <functional>
#include <optional>
#include <span>
#include <teamtune/lookup.hpp>

#include "table/entry_rule.hpp"

namespace teamtune {

/// What the rule needs to know of this process, spelt as a machine record has it.
Settings asker_with(int threads);

/// That of an entry from this machine, unless it is for its own problem only.
teamtune_entry_rule::Origin origin_of(const Settings& machine, const Settings& asker);
teamtune_entry_rule::Origin origin_of(const TableRow& entry, const Settings& asker);

/// Of one workload's entries for the asker's device, in the table's order; or of those that `counts` accepts.
teamtune_entry_rule::Answer<TableRow> answering_entry(std::span<const TableRow> entries, const Settings& problem,
                                                      const Settings& asker,
                                                      const std::function<bool(const TableRow&)>& counts = nullptr);

/// The rule's distance between two whole problems. None when they differ in a word or in their axes.
std::optional<double> problem_distance(const Settings& a, const Settings& b);

}  // namespace teamtune
