#pragma once

#include <array>
#include <string>
#include <vector>

#include "compare/launch_results.hpp"

namespace teamtune {

/// Builds lie in different folders, so each program gets as little of its path as sets it apart from the others.
void shorten_programs(std::vector<LaunchResults>& launches);

/// Where several programs of one side have a benchmark of one name, puts the program's name in front, as in
/// "dense: copy". That needs the same programs on both sides. Returns a warning if some name cannot be told apart.
std::vector<std::string> tell_programs_apart(std::array<std::vector<LaunchResults>, 2>& sides);

}  // namespace teamtune
