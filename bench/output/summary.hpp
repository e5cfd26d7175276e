#pragma once

#include <string>
#include <vector>

#include "journal/journal.hpp"

namespace teamtune {

enum class Detail { always, for_few_problems };

/// Default, best, speed-up and rate for each of `records`, under the machine that measured it; then their overview.
std::string summarize(const Journal& journal, const std::vector<const ProblemRecord*>& records,
                      Detail detail = Detail::always);

}  // namespace teamtune
