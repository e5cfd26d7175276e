#pragma once

#include <functional>
#include <string>
#include <vector>

namespace teamtune {

using NameFilter = std::function<bool(const std::string&)>;

/// As --benchmark_filter: names that contain a match of this extended regular expression, or after a leading '-' those
/// that do not. Empty matches all. Throws InputError.
NameFilter name_filter(const std::string& pattern);

/// A pattern for exactly these names; empty, and so for all, when it would be too long for a command line.
std::string exact_pattern(const std::vector<std::string>& names);

}  // namespace teamtune
