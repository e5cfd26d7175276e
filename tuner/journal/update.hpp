#pragma once

#include <vector>

#include "journal/merge.hpp"

namespace teamtune {

/// Like `merge_into`, for a source that is newer than `target`: what it says of a config stands, and so does its
/// confirmation, unless a search of other axes gave the target a faster finalist that it never tried. Only a wrong
/// config stays wrong. Returns the source's problems that keep the target's confirmation.
std::vector<ProblemId> update_from(JournalWriter& target, const Journal& source);

}  // namespace teamtune
