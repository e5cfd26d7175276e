#pragma once

#include <array>
#include <vector>

#include "compare/comparison.hpp"

namespace teamtune {

/// Gives each kernel one name in all the launches of both sides, as `pair_renamed_kernels` does in two.
void pair_renamed_kernels(std::vector<LaunchResults>& baseline, std::vector<LaunchResults>& candidate);

/// Compares launches that were read from files, of any programs. Throws InputError.
Comparison compare_recorded(std::array<std::vector<LaunchResults>, 2> sides, const Criteria& criteria,
                            const NameFilter& wanted, bool scales_weakly);

}  // namespace teamtune
