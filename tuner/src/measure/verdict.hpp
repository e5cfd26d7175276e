#pragma once

#include <teamtune/journal.hpp>
#include <teamtune/verdict.hpp>

namespace teamtune {

/// The verdict on a record that has a confirmation. Of tied winners, it takes the one with the least to spare.
Verdict decide(const ProblemRecord& record);

}  // namespace teamtune
