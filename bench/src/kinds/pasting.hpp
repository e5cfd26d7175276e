#pragma once

#include <string>
#include <teamtune/axis.hpp>
#include <vector>

namespace teamtune {

/// A number, or a word as a string literal.
std::string cpp_value(const Value& value);

/// A comment with the values that the pasted statements do not set; empty when there are none.
std::string comment_on_rest(Settings config, const std::vector<Axis>& set_already);

}  // namespace teamtune
