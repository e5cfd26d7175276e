#pragma once

// The three ways in which a run's folder comes to differ from the real tree.

#include "place.hpp"

namespace teamtune::view {

/// Whether the user may add and remove names in the folder that holds this place.
long check_parent(const Place& place);

/// Makes the folders above a path in the run's folder.
long make_parents(Path& path);

/// For a new name: checks that it may be made, and points `real` at where to make it.
long make_room(Place& place);

/// Gives the run its own copy of an original that is no folder, and points `real` at it.
long copy_up(Place& place, bool with_content = true);

/// Copies a regular file to a path in the run's folder, unless something is there.
long copy_file(const char* source, const struct stat& status, const Path& target, bool with_content);

/// From now on, the original is not there.
long hide_original(const Place& place);

/// A place that is ready for the kernel to open `real` with these flags, unless it has an error.
struct PlaceToOpen : Place {
  PlaceToOpen(int folder, const char* name, int flags);
};

/// Writes a file in the run's first folder, unless it is there.
void leave_note(const char* name, std::string_view text);

/// In the first folder once the run has written a shared library, which the loader must then be led to.
inline constexpr char library_note[] = "/libraries";

}  // namespace teamtune::view
