#pragma once

// Supervising a process that notes in a folder's journal what it is about to run.

#include "journal/journal_writer.hpp"
#include "platform/process/supervisor.hpp"
#include "runtime/measure/request.hpp"

namespace teamtune {

/// As `supervise`. The process has the journal while it runs, and what it leaves in flight there gets the blame.
/// `diagnose` finds the fault set already if the process has left a note of its own.
Ending supervise_on_journal(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                            const std::function<Exit()>& start, const std::function<void(Ending&)>& diagnose);

/// For `is_overdue`. A launcher may go on waiting for the other ranks when one has died, so this is true a little after
/// one has left a note in the folder, or `has_ended` says so.
std::function<bool()> when_rank_has_died(const std::filesystem::path& folder, std::function<bool()> has_ended = {});

/// Blames what an earlier command left in flight. `unsupervised` means that nobody was to see its worker die.
void settle_earlier_run(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                        bool unsupervised);

}  // namespace teamtune
