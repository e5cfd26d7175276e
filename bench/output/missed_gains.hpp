#pragma once

#include <string>
#include <vector>

#include "table/table.hpp"

namespace teamtune {

/// The winners that are left out and the configs that are not open, with each cause told once. Unless `lists_all`, a
/// cause names only its first few problems.
std::string missed_gains(const std::vector<Entry>& entries, bool lists_all);

}  // namespace teamtune
