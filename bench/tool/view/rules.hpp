#pragma once

// What teamtune has told this process about its view, and about what it is to pass on.

#include <span>
#include <string_view>

#include "path.hpp"

namespace teamtune::view {

struct Item {
  char rule;
  std::string_view text;

  const char* c_str() const {
    return text.data();
  }  // NOLINT(bugprone-suspicious-stringview-data-usage): a null follows
  /// Of a variable.
  std::string_view name() const { return up_to(text, text.find('=')); }
};

struct Rules {
  /// Without a view, every path is the real one.
  bool is_active = false;
  /// Whether there are any rules, which the programs that this one starts must then get too.
  bool is_carrying = false;
  std::span<const Item> items;
  /// The variable with its name, as an entry of an environment.
  const char* setting = "";
  const char* library = "";
  const char* library_folder = "";
  const char* preloads = "";
  const char* agent = "";
  const char* hosts_folder = "";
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
