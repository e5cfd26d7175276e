#pragma once

#include <teamtune/journal_writer.hpp>

#include "worker/watchdog.hpp"

namespace teamtune {

/// Records the fault against what was in flight, so that the next worker goes past it.
void blame(JournalWriter& journal, const InFlight& culprit, const Fault& fault);

}  // namespace teamtune
