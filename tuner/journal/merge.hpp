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

}  // namespace teamtune
