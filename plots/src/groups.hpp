#pragma once

// How charts show the groups into which a problem's configs fall.

#include "chart.hpp"
#include "series.hpp"

namespace teamtune::plots {

std::string group_of(const Settings& config, const Roles& roles);

/// Its place in the fixed order, by which it keeps its colour and shape from chart to chart. Unknown names come last.
std::size_t group_number(std::string_view name, const Roles& roles);

/// The fastest finalist of each group, in that order. The result must have an entry.
std::vector<const Timed*> best_per_group(const Result& result);

/// The encodings "color" and "shape" for the field "group" of `rows`.
Json group_encodings(const Json& rows, const Roles& roles);

/// A count, or "never".
std::string format_repeats(const Timed& variant);

}  // namespace teamtune::plots
