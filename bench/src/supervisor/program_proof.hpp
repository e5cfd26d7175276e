#pragma once

#include <teamtune/journal_writer.hpp>

#include "supervisor/site_runs.hpp"

namespace teamtune {

/// For after the sites are tuned. Checks their winners on many launches, and then runs the whole program with them and
/// without. The journal gets those that are at fault, and then the proof of the others, which is returned.
ProgramProof prove_winners(const Request& request, Program& program, SiteRuns& runs, JournalWriter& journal);

}  // namespace teamtune
