#pragma once

// What a bisection needs to know of git's graph.

#include <array>
#include <string>
#include <vector>

#include "platform/process/git.hpp"

namespace teamtune {

/// From `good` to `bad`, each a parent of the next, and the first parent where that leads to `good`. Throws InputError
/// when there is no such line.
std::vector<std::string> line_between(const Repository& repository, const std::string& good, const std::string& bad);

/// Each parent of `commit` but `parent`, after the commit at which the two parted.
std::vector<std::array<std::string, 2>> branches_merged_by(const Repository& repository, const std::string& commit,
                                                           const std::string& parent);

}  // namespace teamtune
