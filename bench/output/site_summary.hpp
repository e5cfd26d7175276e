#pragma once

// What a command that ran an application says at its end.

#include <teamtune/lookup.hpp>
#include <vector>

#include "journal/journal.hpp"
#include "runtime/measure/request.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

/// Prints each problem that the application met. False when none has an entry.
bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events);

/// The entries of the request's table for the sites that it wants. Throws InputError when there are none.
std::vector<TableRow> site_entries_to_check(const Request& request);

/// As `print_statuses`, for each problem that the application met and each of the table's sites that it did not.
int print_site_statuses(const Request& request, const std::vector<TableRow>& table, const Journal& journal,
                        const std::vector<SiteEvent>& events);

}  // namespace teamtune
