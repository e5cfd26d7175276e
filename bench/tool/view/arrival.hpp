#pragma once

// What each process of a rank does as it starts: it says that the rules have reached it, or that it cannot follow them.

#include <string_view>

namespace teamtune::view {

/// What a rank that has seen its table adds to this variable, for the programs that it starts. Empty in any other.
std::string_view seen_table();
inline constexpr char seen_table_variable[] = "TEAMTUNE_SEEN";

}  // namespace teamtune::view
