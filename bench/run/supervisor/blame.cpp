#include "run/supervisor/blame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "journal/failures.hpp"
#include "platform/node/private_folder.hpp"
#include "run/supervisor/factory_note.hpp"
#include "runtime/measure/fault_note.hpp"
#include "runtime/measure/folder_files.hpp"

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

// The next worker tries the suspect again. Once it has died there often enough to be no accident, the next goes past
// it.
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

bool blame_what_is_in_flight(JournalWriter& journal, const Fault& fault) {
  const auto suspect = journal.state().in_flight();
  if (suspect) record_death(journal, *suspect, fault);
  return suspect.has_value();
}

void put_in_flight(JournalWriter& journal, const InFlight& work) {
  journal.setup(work.id);
  if (work.config) journal.begin(*work.config);
}

// Takes in what the ranks of an application had set aside. The suspect is left in flight, and its note is returned.
// A launcher ends all ranks when one dies, so of several only those with a note are suspects.
std::optional<Fault> gather_sides(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                                  bool may_blame = true) {
  std::vector<std::filesystem::path> sides = entries_in(folder, side_prefix);
  if (sides.empty()) return take_fault(folder, request.timeout_seconds);
  std::ranges::sort(sides);
  std::vector<std::pair<InFlight, std::optional<Fault>>> suspects;
  const auto take_suspect = [&](const std::filesystem::path& place) {
    const auto note = take_fault(place, request.timeout_seconds);
    const auto work = journal.state().in_flight();
    if (!work) return;
    suspects.emplace_back(*work, note);
    journal.interrupted();
  };
  take_suspect(folder);
  for (const auto& side : sides) {
    journal.take_in(journal_file(side));
    take_suspect(side);
    remove_by_force(side);
  }
  if (suspects.size() > 1) std::erase_if(suspects, [](const auto& suspect) { return !suspect.second; });
  if (suspects.empty() || !may_blame) return std::nullopt;
  for (const auto& [work, note] : suspects) {
    put_in_flight(journal, work);
    if (&work != &suspects.back().first) record_death(journal, work, note.value_or(Fault()));
  }
  return suspects.back().second;
}

}  // namespace

Ending supervise_on_journal(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                            const std::function<Exit()>& start, const std::function<void(Ending&)>& diagnose) {
  std::optional<Fault> note;
  const auto start_with_journal = [&] {
    journal.release();
    Exit exit;
    try {
      exit = start();
    } catch (...) {
      journal.acquire();
      gather_sides(request, folder, journal, false);
      throw;
    }
    journal.acquire();
    note = gather_sides(request, folder, journal);
    // A batch system signals every process, and the other may feel it before we do.
    if (exit.status != 0 && !note) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    take_factory_note(folder, journal);
    return exit;
  };
  const auto diagnose_with_note = [&](Ending& ending) {
    ending.fault = note;
    diagnose(ending);
  };
  return supervise({.start = start_with_journal, .diagnose = diagnose_with_note, .blame = [&](const Fault& fault) {
                      return blame_what_is_in_flight(journal, fault);
                    }});
}

std::function<bool()> when_rank_has_died(const std::filesystem::path& folder, std::function<bool()> has_ended) {
  constexpr std::time_t seconds_between_looks = 2;
  return [=, has_died = false, latest = std::time(nullptr)]() mutable {
    if (std::time(nullptr) < latest + seconds_between_looks) return false;
    if (has_died) return true;
    latest = std::time(nullptr);
    has_died = has_fault_note(folder) || std::ranges::any_of(entries_in(folder, side_prefix), has_fault_note) ||
               (has_ended && has_ended());
    return false;
  };
}

// A fault that no supervisor lived to see still counts. An end without a cause counts only if nobody was to watch the
// worker, as when the kernel kills every rank; otherwise the supervisor was killed too, and so from outside.
void settle_earlier_run(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                        bool unsupervised) {
  take_factory_note(folder, journal);
  if (const auto note = gather_sides(request, folder, journal); note || unsupervised)
    blame_what_is_in_flight(journal, note.value_or(Fault{.status = {}, .cause = "the run was killed"}));
}

}  // namespace teamtune
