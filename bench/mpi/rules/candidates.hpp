#pragma once

// From a table's winners at some sizes to rules for the sizes between them, none of which has been checked yet.

#include <set>
#include <teamtune/lookup.hpp>

#include "mpi/rules/format.hpp"
#include "mpi/rules/probe.hpp"

namespace teamtune {

/// For each size that the table has on this library: the fastest safe algorithm, or else the library's own choice.
/// They are sorted. `notes` gets the reasons for which entries or winners were passed over.
std::vector<MpiRule> winners_in(const std::vector<TableRow>& table, const RuleFormat& format,
                                std::set<std::string>& notes);

/// The table timed one pace, and a rule meets both. A winner that loses at either gives way to a runner-up that does
/// not.
void prefer_all_rounders(std::vector<MpiRule>& winners, Prober& prober);

/// Takes the faulty rule's algorithm out at every size, since a check tries only some. Runners-up take its place.
void strike_out(std::vector<MpiRule>& winners, const MpiRule& faulty);

/// Widens each winner of one number of ranks to where its neighbours take over. None reaches past the table's sizes.
std::vector<MpiRule> widened(std::vector<MpiRule> winners, Prober& prober);

/// Cuts a rule at each power of two, so that no piece is far from a size at which it will be timed.
std::vector<MpiRule> pieces_of(const MpiRule& rule);

}  // namespace teamtune
