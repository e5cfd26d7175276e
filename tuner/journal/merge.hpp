#pragma once

#include <functional>

#include "journal/journal.hpp"
#include "journal/journal_writer.hpp"

namespace teamtune {

/// Appends what `source` has and `target` lacks, for the problems that `wanted` accepts. Machines stay apart.
/// A config that was wrong in either, or took down two workers, stays failed. Of two confirmations, the one with the
/// faster finalist holds.
void merge_into(
    JournalWriter& target, const Journal& source,
    const std::function<bool(const ProblemId&)>& wanted = [](const ProblemId&) { return true; });

/// Like `merge_into`, for a source that is newer than `target`: what it says of a config stands, and so does its
/// confirmation, unless a search of other axes gave the target a faster finalist that it never tried. Only a wrong
/// config stays wrong. Returns the source's problems that keep the target's confirmation.
std::vector<ProblemId> update_from(JournalWriter& target, const Journal& source);

}  // namespace teamtune
