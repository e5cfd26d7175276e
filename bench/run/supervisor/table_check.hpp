#pragma once

// What `check TABLE -- COMMAND` does besides timing the winners: it finds which entries are the command's, holds them
// against its launches and whole runs, and gives the table the proof.

#include <map>
#include <optional>

#include "output/entry_statuses.hpp"
#include "run/supervisor/site_runs.hpp"
#include "table/table_file.hpp"

namespace teamtune {

class TableCheck {
 public:
  /// Throws InputError when the request's table has no entry for the sites that it wants.
  explicit TableCheck(const Request& request);

  /// For after the timed runs. Throws what the program's runs do.
  void prove(Program& program, SiteRuns& runs, JournalWriter& journal);

  /// Prints what was found, and records the proof in a table that has passed and lacks one. Returns the exit status.
  int conclude(const std::vector<SiteEvent>& events, const Journal& journal) const;

 private:
  void check_rivals(const std::vector<JudgedEntry>& judged, Program& program, SiteRuns& runs, JournalWriter& journal);
  void prove_winners(const std::vector<JudgedEntry>& suspects, Program& program, SiteRuns& runs,
                     const Journal& journal);
  void record_proof(const Journal& journal) const;

  const Request& request_;
  StoredTable table_;
  /// The entries that have failed, each with the reason.
  std::vector<JudgedEntry> faults_;
  /// By a problem's key, what is wrong with the config that beats its entry.
  std::map<std::string, std::string> wrong_rivals_;
  std::optional<ProgramProof> proof_;
};

}  // namespace teamtune
