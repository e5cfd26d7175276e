#pragma once

#include "journal/journal_writer.hpp"
#include "runtime/measure/fault_note.hpp"

namespace teamtune {

/// Notes that a worker died on `suspect`, which the next worker then tries again. Once that has happened often enough
/// to be no accident, it records the fault against it instead, and the next worker goes past it.
void record_death(JournalWriter& journal, const InFlight& suspect, const Fault& fault);

}  // namespace teamtune
