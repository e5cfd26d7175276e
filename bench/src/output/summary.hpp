#pragma once

#include <string>
#include <teamtune/journal.hpp>
#include <vector>

namespace teamtune {

/// Default, best, speed-up and rate for each of `records`, under the machine that measured it.
std::string summarize(const Journal& journal, const std::vector<const ProblemRecord*>& records);

}  // namespace teamtune
