#pragma once

#include <string>
#include <teamtune/axis.hpp>
#include <vector>

#include "measure/experiment.hpp"

namespace teamtune {

/// The values stay as they were typed, an empty one too, except that a range of numbers is spelt out. `\,` and `\:`
/// are those signs in a word. Throws InputError.
Axis command_axis(const std::string& name, std::string_view list);

/// Every combination, the default first. One that a rule does not allow is skipped. Rules may also use `cores`.
/// Throws InputError when there are too many, or a rule is faulty or does not allow the default.
Space command_space(const std::vector<Axis>& axes, const std::vector<std::string>& rules, int cores);

}  // namespace teamtune
