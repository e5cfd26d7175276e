#pragma once

#include <functional>
#include <map>
#include <set>

#include "journal/journal_writer.hpp"
#include "run/supervisor/site_runs.hpp"

namespace teamtune {

using Winners = std::vector<Winner>;

/// The winners of a table, once they have passed on their kernels' launches.
struct TableOnTrial {
  Winners winners;
  Reorderings reorderings;
  /// Writes the program's table file, with the default in place of all but these of them.
  std::function<void(const Winners&)> write_table_with;
  std::function<void(const Winner&, const LeftOut&)> blame;
};

/// Runs the whole program with the table and without. Blames the winners with which it gives other results or is
/// slower, and returns the proof of the others.
ProgramProof prove_program(const Request& request, Program& program, const Journal& journal, TableOnTrial table);

/// For after the sites are tuned. Checks their winners on many launches, and then runs the whole program with them and
/// without. The journal gets those that are at fault, and then the proof of the others, which is returned.
ProgramProof prove_winners(const Request& request, Program& program, SiteRuns& runs, JournalWriter& journal);

/// For after the sites are timed. Checks the winners of the problems with these keys on many launches, and those of
/// `suspects` also in whole runs. Returns by key what is wrong with them, and leaves none out.
std::map<std::string, std::string> faults_of_winners(const std::set<std::string>& problems,
                                                     const std::set<std::string>& suspects, const Request& request,
                                                     Program& program, SiteRuns& runs, JournalWriter& journal);

}  // namespace teamtune
