#pragma once

// A confirmation goes on in fresh worker processes, for as long as they are worth their cost.

#include "measure/tuning.hpp"

namespace teamtune {

/// Whether another process should time the record's finalists. Without time to spare, one is wanted only where the
/// answer itself is in doubt, and not for a narrower interval.
bool wants_another_process(const ProblemRecord& record, bool has_time_to_spare);

/// Is that process, for a record whose confirmation is current. False when a finalist has failed.
bool add_this_process(Experiment& experiment, const ProblemId& id, const TuningPlan& plan, JournalWriter& journal);

}  // namespace teamtune
