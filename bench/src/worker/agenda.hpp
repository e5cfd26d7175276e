#pragma once

// What is left for a worker to do about a problem that the journal knows.

#include <cstdint>
#include <teamtune/journal_writer.hpp>

#include "plan/plan.hpp"
#include "worker/assignment.hpp"

namespace teamtune {

enum class Step : std::uint8_t { none, search, add_process };

Step next_step(const ProblemRecord& record, const Request& request, const Job& job, const Assignment& assignment);

/// For a command's first worker: takes the problem up again if it is undecided, or has failures to retry.
void reopen(const ProblemRecord& record, const Request& request, JournalWriter& journal);

}  // namespace teamtune
