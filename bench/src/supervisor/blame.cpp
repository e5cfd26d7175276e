#include "supervisor/blame.hpp"

#include <fmt/format.h>

namespace teamtune {

void blame(JournalWriter& journal, const InFlight& culprit, const Fault& fault) {
  if (!culprit.config) {
    journal.abandoned(culprit.id, fault.cause);
    return;
  }
  journal.measurement(culprit.id, {.config = *culprit.config, .status = fault.status, .reason = fault.cause});
  fmt::print(stderr, "{}: {} with {}: {}\n", to_string(fault.status), culprit.id.text(), culprit.config->text(),
             fault.cause);
}

}  // namespace teamtune
