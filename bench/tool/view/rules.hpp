#pragma once

// What teamtune has told this process about its view.

#include <string_view>

#include "path.hpp"

namespace teamtune::view {

struct Rules {
  /// Without rules, every path is the real one.
  bool is_active = false;
  /// The variable with its name, as an entry of an environment.
  const char* setting = "";
  const char* library = "";
  const char* library_folder = "";
  const char* first_folder = "";
};

const Rules& rules();

/// The run's folder for this path.
std::string_view folder_for(std::string_view path);

/// Whether the run uses the real thing at this path.
bool is_shared(std::string_view path);

/// The name that is left out of this folder's listing; empty if there is none.
std::string_view unlisted_in(std::string_view folder);

/// Turns a path among the run's own files into the one at which the run sees it.
void to_view(Path& path);

}  // namespace teamtune::view
