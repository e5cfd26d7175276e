#pragma once

#include <functional>
#include <span>
#include <string>
#include <teamtune/settings.hpp>

#include "table/entry_rule.hpp"

namespace teamtune {

/// Orders the nodes as a tree for `Chooser::search`, and gives them their axes.
void arrange_as_tree(std::span<teamtune_entry_rule::Node> nodes,
                     const std::function<const Settings&(int entry)>& problem_of);

/// As the items of an array, each with a comma after it.
std::string nodes_as_cpp(std::span<const teamtune_entry_rule::Node> nodes);

}  // namespace teamtune
