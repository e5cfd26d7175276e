#pragma once

// What a workload says of its problem while it sets it up.

#include <string>
#include <teamtune/workload.hpp>

#include "journal/journal.hpp"
#include "runtime/measure/job.hpp"

namespace teamtune {

/// The planned problem, with the values found and the digest of its input files.
Settings whole_problem(const Setup& setup);

/// Throws InputError if the set-up has read other contents than those that its problem stands for.
void require_unedited_input(const Setup& setup);

/// Whether the files that were read for a recorded problem still hold what they did.
bool has_same_input(const ProblemRecord& record);

}  // namespace teamtune
