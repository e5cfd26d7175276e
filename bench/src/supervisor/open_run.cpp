#include "supervisor/open_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <teamtune/merge.hpp>

#include "output/folder.hpp"
#include "output/summary.hpp"
#include "plan/table_check.hpp"
#include "supervisor/blame.hpp"

namespace teamtune {
namespace {

constexpr std::string_view share_prefix = ".rank-";

std::filesystem::path prepared_journal(const RunOptions& options) {
  prepare_folder(options.out);
  return options.journal();
}

// A fault that no supervisor lived to see still counts. A config that was merely cut short runs again, unless that
// has happened to it before with nobody watching, as when MPI_Abort or the kernel ends every rank.
void settle_earlier_run(const RunOptions& options, JournalWriter& journal, bool unsupervised) {
  const auto fault = take_fault(options.fault_note(), options.timeout_seconds);
  const auto culprit = journal.state().in_flight();
  if (!culprit) return;
  if (fault) {
    blame(journal, *culprit, *fault);
  } else if (unsupervised && culprit->vanished_before) {
    blame(journal, *culprit, {.status = Status::crashed, .cause = "the run ended twice while this config ran"});
  } else if (unsupervised) {
    journal.vanished();
  }
}

std::vector<const ProblemRecord*> planned_records(const Plan& plan, const Journal& journal) {
  std::vector<const ProblemRecord*> records;
  for (const Job& job : plan) {
    for (const Settings& problem : job.problems) {
      for (const std::string& machine : journal.machines_of_last_command()) {
        if (const auto* record =
                journal.find({.machine = machine, .workload = job.workload->name(), .problem = problem}))
          records.push_back(record);
      }
    }
  }
  return records;
}

}  // namespace

std::filesystem::path share_folder(const std::filesystem::path& out, int rank) {
  return out / fmt::format("{}{}", share_prefix, rank);
}

OpenRun::OpenRun(const RunOptions& options, bool unsupervised)
    : options_(options), is_new_folder_(!std::filesystem::exists(options.out)), journal_(prepared_journal(options)) {
  journal_.claim();
  journal_.acquire();
  settle_earlier_run(options, journal_, unsupervised);
  if (!journal_.state().started().empty()) gather_shares();
  journal_.start(command_line(options));
}

void OpenRun::gather_shares() {
  std::vector<std::filesystem::path> shares;
  for (const auto& entry : std::filesystem::directory_iterator(options_.out)) {
    if (entry.path().filename().string().starts_with(share_prefix)) shares.push_back(entry.path());
  }
  std::ranges::sort(shares);
  for (const auto& folder : shares) {
    RunOptions share = options_;
    share.out = folder;
    JournalWriter source(share.journal());
    source.acquire();
    settle_earlier_run(share, source, false);
    merge_into(journal_, source.state());
    std::filesystem::remove_all(folder);
  }
}

int OpenRun::conclude(const Plan& plan, int status) {
  const Journal& state = journal_.state();
  if (status == 2 && std::ranges::all_of(state.problems(),
                                         [](const ProblemRecord& record) { return record.measurements().empty(); })) {
    // Refused input leaves nothing behind.
    std::error_code ignored;
    if (!std::filesystem::exists(options_.out / "table.json")) std::filesystem::remove(options_.journal());
    if (is_new_folder_) std::filesystem::remove(options_.out, ignored);
    return status;
  }
  if (status == 2 && state.machines_of_last_command().empty()) return status;

  write_outputs(options_.out, state);
  if (options_.command == "check") {
    const int verdict = print_standings(plan, state, options_.threshold);
    fmt::print("{}", where_results_are(options_.out));
    // Under `gate`, the comparison decides, by the row that has the table's winner.
    return status != 0 || (options_.gated && verdict == 1) ? status : verdict;
  }
  const auto records = planned_records(plan, state);
  fmt::print("{}{}", summarize(state, records), where_results_are(options_.out));
  std::fflush(stdout);
  const auto unanswered = std::ranges::count_if(records, [](const ProblemRecord* record) {
    return !record->abandoned.empty() || (record->confirmation.empty() && !record->finished.empty());
  });
  if (unanswered == 0 || status != 0) return status;
  fmt::print(stderr, "error: {} of {} problems have no correct config\n", unanswered, records.size());
  return 3;
}

}  // namespace teamtune
