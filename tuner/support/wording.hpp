#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace teamtune {

/// As in "a, b and c". Past `most` items it ends in "and 7 more".
std::string in_a_list(std::vector<std::string> items, std::string_view conjunction = "and", std::size_t most = 8);

/// What is left of a reason when its numbers are gone, by which those of one cause are known.
std::string without_numbers(std::string reason);

/// As in "1 problem" or "2 problems".
std::string counted(std::size_t count, std::string_view thing);

/// As in "1.868x to 1.874x": with more than `decimals` where that tells the two ends apart.
std::string format_interval(double low, double high, int decimals, std::string_view unit = "");

}  // namespace teamtune
