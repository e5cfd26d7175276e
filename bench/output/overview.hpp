#pragma once

#include <string>
#include <vector>

#include "journal/journal.hpp"
#include "table/table.hpp"

namespace teamtune {

/// For several problems, one table with the largest gain first, and a line for each kind of failure. With
/// `stands_alone`, also the caveats that the problems' own paragraphs would have given.
std::string overview(const Journal& journal, const std::vector<const ProblemRecord*>& records,
                     const std::vector<Entry>& entries, bool stands_alone);

}  // namespace teamtune
