#include "run/supervisor/blame.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "journal/failures.hpp"

namespace teamtune {
namespace {

// A kill leaves no cause. The out-of-memory killer may mean the config, but it, a batch system or a person may also
// strike several times over, and each new worker starts on the same config.
constexpr std::ptrdiff_t kills_for_blame = 4;
// A finalist has passed before. The slowest one fills most of a confirmation, and so is in flight at most kills.
constexpr std::ptrdiff_t kills_after_passing = 8;
constexpr std::ptrdiff_t faults_for_blame = 2;

std::ptrdiff_t kills_needed(const ProblemRecord& record, const std::optional<Settings>& config) {
  const Measurement* earlier = config ? record.find(*config) : nullptr;
  return earlier != nullptr && earlier->status == Status::ok ? kills_after_passing : kills_for_blame;
}

}  // namespace

void record_death(JournalWriter& journal, const InFlight& suspect, const Fault& fault) {
  const ProblemRecord& record = *journal.state().find(suspect.id);
  std::vector<Death> deaths = deaths_on(record, suspect.config);
  deaths.push_back(fault.status);
  const auto kills = std::ranges::count(deaths, Death());
  const std::string where =
      suspect.id.text() + (suspect.config ? " with " + suspect.config->text() : ", while it was set up");
  if (fault.status ? std::ssize(deaths) - kills < faults_for_blame : kills < kills_needed(record, suspect.config)) {
    journal.vanished(fault.status, fault.cause);
    fmt::print(stderr, "note: a worker ended on {}: {}; a fresh one tries it again\n", where, fault.cause);
    return;
  }
  if (!suspect.config) {
    journal.abandoned(suspect.id, fault.cause);
    return;
  }
  const Status status = fault.status.value_or(Status::crashed);
  journal.measurement(
      suspect.id,
      {.config = *suspect.config, .status = status, .reason = fault.cause, .facts = {{deaths_fact, deaths.size()}}});
  fmt::print(stderr, "{}: {}: {}\n", to_string(status), where, fault.cause);
}

}  // namespace teamtune
