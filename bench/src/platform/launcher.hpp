#pragma once

#include <string>
#include <vector>

namespace teamtune {

/// The user's launcher, or for an empty one the library's own, with the number of ranks filled in.
std::vector<std::string> launcher_for(std::vector<std::string> launcher, int ranks);

}  // namespace teamtune
