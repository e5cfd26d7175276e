#pragma once

#include <string>
#include <teamtune/journal_writer.hpp>

#include "worker/watchdog.hpp"

namespace teamtune {

/// The last few lines of a dead worker's stderr that say something, on one line.
std::string last_error_text(const std::string& stderr_tail);

/// Records the fault against what was in flight, so that the next worker goes past it.
void blame(JournalWriter& journal, const InFlight& culprit, const Fault& fault);

}  // namespace teamtune
