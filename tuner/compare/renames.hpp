#pragma once

#include <array>

#include "compare/launch_results.hpp"

namespace teamtune {

/// Gives a kernel one name on both sides where its label has evidently changed and the kernel has not: in a folder, a
/// line number, or another number or ending. Kernels that only their places in a file tell apart become one row when
/// the sides have different numbers of them, or start them in different orders. Each side must have its kernels in the
/// order of their first launches.
void pair_renamed_kernels(std::array<LaunchResults, 2>& sides);

}  // namespace teamtune
