#pragma once

// What one problem can take from the winners of others.

#include <vector>

#include "measure/tuning.hpp"

namespace teamtune {

/// The config that a table would give. The record must have a confirmation.
const Measurement& winner_of(const ProblemRecord& record);

/// Times the winner of each lender on the problem of `record`, in turns with that problem's own, and notes the ratios
/// in the journal. Where a winner cannot run, the default stands in, as it does in an application. Returns false when
/// the problem's own winner has failed, so that it must be tuned again.
bool borrow_winners(Experiment& experiment, const ProblemRecord& record,
                    const std::vector<const ProblemRecord*>& lenders, std::uint64_t seed, double settle_seconds,
                    JournalWriter& journal);

}  // namespace teamtune
