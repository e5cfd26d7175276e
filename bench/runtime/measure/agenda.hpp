#pragma once

// What is left for a worker to do about a problem that the journal knows.

#include <cstdint>

#include "journal/journal_writer.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

enum class Step : std::uint8_t { none, search, add_process };

/// `digest` names what is asked of the problem. Without `may_search`, an unfinished search is left as it is.
Step next_step(const ProblemRecord& record, const Request& request, const std::string& digest, bool may_search,
               bool has_time_to_spare);

/// For a command's first worker: takes the problem up again if it is undecided, or has failures to retry.
void reopen(const ProblemRecord& record, const Request& request, JournalWriter& journal);

}  // namespace teamtune
