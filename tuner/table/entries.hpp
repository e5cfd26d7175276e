#pragma once

// Which of a journal's answers make up its table.

#include <functional>
#include <iosfwd>
#include <vector>

#include "table/table.hpp"

namespace teamtune {

using EntryOf = std::function<std::optional<Entry>(const ProblemRecord&)>;

/// In the order in which a table has them: of equal entries, a lookup takes the last.
/// `entry_of` gives another answer for each record than `make_entry` does.
std::vector<Entry> table_entries(const Journal& journal, const EntryOf& entry_of = nullptr);

/// The entries that a table does not get, because a newer build has run their workload on the same device, and has
/// found their winner wrong or never tried it.
std::vector<Entry> outdated_entries(const Journal& journal);

/// The proofs whose winners are all among these entries.
std::vector<ProgramProof> programs_of(const Journal& journal, const std::vector<Entry>& entries);

/// The record's entry with the default in place of its winner; none if the default has no time.
std::optional<Entry> without_winner(Entry entry, const ProblemRecord& record, const std::string& reason);

/// Each program is a `stored_proof`.
void write_table(std::ostream& out, const std::vector<Entry>& entries, const std::vector<Json>& programs);

}  // namespace teamtune
