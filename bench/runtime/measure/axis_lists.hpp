#pragma once

// What --axis asks for.

#include <string>
#include <teamtune/axis.hpp>
#include <utility>
#include <vector>

#include "runtime/measure/request.hpp"

namespace teamtune {

/// Each axis named, and the text after its NAME=.
using AxisLists = std::vector<std::pair<std::string, std::string>>;

/// Naming an axis twice joins the lists. Throws InputError.
AxisLists split_axes(const std::vector<std::string>& arguments);

/// Throws InputError for an axis that is not among these.
void require_known_axes(const AxisLists& lists, const std::vector<std::string>& known);

/// Those of the declared axes that have a list, with its values. Throws InputError.
std::vector<Axis> replacements(const std::vector<Axis>& declared, const AxisLists& lists);

/// Names what is asked of each problem.
std::string request_digest(const Request& request, const std::vector<Axis>& replaced);

/// Turns each LOW:HIGH:auto that is for one of `problem_axes` into the sizes that it may come to, and returns the names
/// of those axes. Throws InputError.
std::vector<std::string> close_open_ranges(const std::vector<Axis>& problem_axes, AxisLists& lists);

}  // namespace teamtune
