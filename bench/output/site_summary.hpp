#pragma once

// What a command that ran an application says at its end.

#include <vector>

#include "journal/journal.hpp"
#include "runtime/measure/request.hpp"
#include "runtime/site/events.hpp"

namespace teamtune {

/// Prints each problem that the application met. False when none has an entry.
bool print_site_summary(const Request& request, const Journal& journal, const std::vector<SiteEvent>& events);

}  // namespace teamtune
