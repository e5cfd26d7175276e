#pragma once

#include <teamtune/merge.hpp>

namespace teamtune {

/// Like `merge_into`, for a source that is newer than `target`: what it says of a config stands, and so does its
/// confirmation, unless the target has a faster finalist that it never tried. Only a wrong config stays wrong.
void update_from(JournalWriter& target, const Journal& source);

}  // namespace teamtune
