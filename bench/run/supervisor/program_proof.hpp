#pragma once

#include <teamtune/lookup.hpp>

#include "journal/journal_writer.hpp"
#include "run/supervisor/site_runs.hpp"

namespace teamtune {

/// For after the sites are tuned. Checks their winners on many launches, and then runs the whole program with them and
/// without. The journal gets those that are at fault, and then the proof of the others, which is returned.
ProgramProof prove_winners(const Request& request, Program& program, SiteRuns& runs, JournalWriter& journal);

/// For `check`, after its timed runs: holds the table's winners against the program's launches and results. Returns a
/// `stale` event for each problem that fails.
std::vector<SiteEvent> faults_of_table(const Request& request, const std::vector<TableRow>& table, Program& program,
                                       SiteRuns& runs, const Journal& journal);

}  // namespace teamtune
