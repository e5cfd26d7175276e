#pragma once

#include <string>
#include <teamtune/lookup.hpp>

namespace teamtune {

/// A site's entry as an item of an export's `winners`, which standalone/parts/detail/winner.hpp defines.
struct WinnerText {
  /// Without its end, where a tree may follow.
  std::string item;
  /// That of its launches, by which an export finds it; empty for a kernel without one.
  std::string label;
  /// The array `options_name`, which the item refers to; empty when the site has no options.
  std::string options;
  /// Equal for those that may be in one tree, and the sizes that it is to order them by.
  std::string tree_key;
  Settings sizes;
};

/// Throws Skip with the reason, and what to do, when an export cannot have the entry.
WinnerText winner_text(const TableRow& entry, const std::string& options_name);

}  // namespace teamtune
