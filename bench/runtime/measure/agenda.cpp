#include "runtime/measure/agenda.hpp"

#include <algorithm>

#include "journal/failures.hpp"
#include "measure/processes.hpp"
#include "table/table.hpp"

namespace teamtune {

Step next_step(const ProblemRecord& record, const Request& request, const std::string& digest, bool may_search,
               bool has_time_to_spare) {
  if (!record.abandoned.empty()) return Step::none;
  if (may_search && (!record.finished.contains(digest) || !record.to_retry.empty())) return Step::search;
  if (!wants_another_process(record, has_time_to_spare)) return Step::none;
  if (!record.confirmation_is_current) return Step::search;
  return request.wants_fresh_workers() ? Step::add_process : Step::none;
}

void reopen(const ProblemRecord& record, const Request& request, JournalWriter& journal) {
  if (request.retry_failed && std::ranges::any_of(record.measurements(), was_fatal)) journal.retry(record.id);
  // One that was stopped in its search, or between two processes, just goes on.
  if (record.finished.empty()) return;
  if (request.wants_fresh_workers() && wants_another_process(record, false)) return;
  if (const auto entry = make_entry(journal.state(), record); entry && entry->is_undecided())
    journal.reopened(record.id);
}

}  // namespace teamtune
