#include "run/supervisor/open_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "journal/update.hpp"
#include "output/entry_statuses.hpp"
#include "output/folder.hpp"
#include "output/next_command.hpp"
#include "output/summary.hpp"
#include "run/plan/plan_file.hpp"
#include "run/supervisor/blame.hpp"
#include "run/worker/assignment.hpp"
#include "run/worker/factory_note.hpp"
#include "runtime/site/lock.hpp"

namespace teamtune {
namespace {

constexpr std::string_view share_prefix = ".rank-";

std::filesystem::path prepared_journal(const std::filesystem::path& folder) {
  prepare_folder(folder);
  return journal_file(folder);
}

// A fault that no supervisor lived to see still counts. An end without a cause counts only if nobody was to watch the
// worker, as when the kernel kills every rank; otherwise the supervisor was killed too, and so from outside.
void settle_earlier_run(const Request& request, const std::filesystem::path& folder, JournalWriter& journal,
                        bool unsupervised) {
  take_factory_note(folder, journal);
  const auto fault = take_fault(folder, request.timeout_seconds);
  const auto suspect = journal.state().in_flight();
  if (suspect && (fault || unsupervised))
    record_death(journal, *suspect, fault.value_or(Fault{.status = {}, .cause = "the run was killed"}));
}

}  // namespace

std::vector<const ProblemRecord*> planned_records(const Plan& plan, const Journal& journal) {
  std::vector<const ProblemRecord*> records;
  for (const Job& job : plan.jobs) {
    for (const Settings& problem : job.problems) {
      for (const std::string& machine : journal.machines_of_last_command()) {
        if (const auto* record =
                journal.find_planned({.machine = machine, .workload = job.workload->name(), .problem = problem}))
          records.push_back(record);
      }
    }
  }
  return records;
}

std::filesystem::path share_folder(const std::filesystem::path& out, int rank) {
  return out / fmt::format("{}{}", share_prefix, rank);
}

OpenRun::OpenRun(const Request& request, std::filesystem::path folder, bool unsupervised)
    : request_(request),
      folder_(std::move(folder)),
      is_new_folder_(!std::filesystem::exists(folder_)),
      journal_(std::in_place, prepared_journal(folder_)) {
  journal().claim();
  journal().acquire();
  settle_earlier_run(request, folder_, journal(), unsupervised);
  if (!journal().state().started().empty()) gather_shares();
  journal().start(command_line(request));
}

// NFS keeps a file that is removed while it is open, under another name, and so its folder too. Hence each journal is
// closed first, here and below.
OpenRun::~OpenRun() {
  remove_notes();
  journal_.reset();
  if (!is_unwanted_) return;
  std::error_code ignored;
  std::filesystem::remove(journal_file(folder_), ignored);
  if (is_new_folder_) std::filesystem::remove(folder_, ignored);
}

void OpenRun::remove_notes() const {
  std::error_code ignored;
  for (const auto& file : {plan_file(folder_), marker_file(folder_), lock_file(folder_)})
    std::filesystem::remove(file, ignored);
}

void OpenRun::gather_shares() {
  std::vector<std::filesystem::path> shares;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().filename().string().starts_with(share_prefix)) shares.push_back(entry.path());
  }
  std::ranges::sort(shares);
  for (const auto& folder : shares) {
    {
      JournalWriter source(journal_file(folder));
      source.acquire();
      settle_earlier_run(request_, folder, source, false);
      update_from(journal(), source.state());
    }
    journal().sync();
    std::filesystem::remove(journal_file(folder));
    // The rest holds no results, and another node may not have let go of it yet.
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }
}

bool OpenRun::write_results(int status) {
  const Journal& state = journal().state();
  const bool never_began = status != 0 && state.machines_of_last_command().empty();
  if ((status == 2 || never_began) && std::ranges::all_of(state.problems(), [](const ProblemRecord& record) {
        return record.measurements().empty();
      })) {
    // Refused input leaves nothing behind, nor does a launcher that runs nothing.
    is_unwanted_ = !std::filesystem::exists(folder_ / "table.json");
    return false;
  }
  if (!never_began) write_outputs(folder_, state);
  return !never_began;
}

int OpenRun::conclude(const Plan& plan, int status) {
  if (!write_results(status)) return status;
  const Journal& state = journal().state();
  if (request_.command == "check") {
    const int verdict = print_statuses(status_lines(plan, state));
    fmt::print("{}", where_results_are(folder_));
    // Under `gate`, the comparison decides, by the row that has the table's winner.
    return status != 0 || (request_.gated && verdict == 1) ? status : verdict;
  }
  const auto records = planned_records(plan, state);
  fmt::print("{}{}", summarize(state, records, request_.details ? Detail::always : Detail::for_few_problems),
             where_results_are(folder_));
  if (status == 0) fmt::print("{}", next_for_workloads(request_, folder_, state, records));
  std::fflush(stdout);
  const auto unanswered = std::ranges::count_if(records, [](const ProblemRecord* record) {
    return !record->abandoned.empty() || (record->confirmation.empty() && !record->finished.empty());
  });
  if (unanswered == 0 || status != 0) return status;
  fmt::print(stderr, "error: {} of {} problems have no correct config\n", unanswered, records.size());
  return 3;
}

}  // namespace teamtune
