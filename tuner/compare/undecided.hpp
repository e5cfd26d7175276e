#pragma once

// Not knowing is not passing.

#include "compare/comparison.hpp"

namespace teamtune {

/// Marks the rows that are not safe to pass, and says what would decide them. The rows must be those of the evidence.
void mark_undecided(const Evidence& evidence, const BudgetForRounds& budget_for, Comparison& comparison);

}  // namespace teamtune
