#pragma once

#include <functional>
#include <string>

#include "compare/bisection.hpp"

namespace teamtune {

/// One gate of the search, in a line.
std::string gate_line(const GateQuestion& question, const Comparison& comparison);

/// What was found, in whole lines. `subject_of` gives a commit's.
std::string bisect_summary(const Bisection& found, const BisectPlan& plan,
                           const std::function<std::string(const std::string&)>& subject_of);

}  // namespace teamtune
