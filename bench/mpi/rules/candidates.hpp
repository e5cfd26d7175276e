#pragma once

// From a table's winners at some sizes to rules for the sizes between them, none of which has been checked yet.

#include <teamtune/lookup.hpp>

#include "mpi/rules/probe.hpp"

namespace teamtune {

/// For each size that the table has on this library: the safe algorithms that beat the library's own choice, the
/// fastest first, and then that choice.
std::vector<MpiRule> candidates_in(const std::vector<TableRow>& table, RuleNotes& notes);

/// The first at each size, sorted.
std::vector<MpiRule> winners_among(const std::vector<MpiRule>& candidates);

/// What is to be checked and timed, from the candidates for the prober's ranks: the winner at each size, and the
/// `pieces_of` the sizes up to where its neighbours take over.
std::vector<MpiRule> pieces_for(const std::vector<MpiRule>& candidates, Prober& prober);

/// Cuts a rule at each power of two, so that no piece is far from a size at which it will be timed.
std::vector<MpiRule> pieces_of(const MpiRule& rule);

}  // namespace teamtune
