#include "run/supervisor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <teamtune/errors.hpp>
#include <teamtune/journal_writer.hpp>
#include <thread>

#include "run/blame.hpp"
#include "run/folder.hpp"
#include "run/machine.hpp"
#include "run/process.hpp"
#include "run/summary.hpp"
#include "run/worker.hpp"

namespace teamtune {
namespace {

// Starts workers until one finishes or gives up, blaming a config for each that dies. Returns an exit status.
int run_workers(RunOptions options, JournalWriter& journal) {
  for (;; ++options.earlier_workers) {
    journal.release();
    const Exit exit = run_process({own_executable(), "--worker", pack(options)});
    std::optional<Fault> fault = take_fault(options.fault_note(), options.timeout_seconds);
    // A batch system signals every process, and the worker may feel it before we do.
    if (exit.status != 0 && !fault) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    journal.acquire();

    const auto culprit = journal.state().in_flight();
    const bool gave_up = exit.status == worker_status_offset + 2 || exit.status == worker_status_offset + 3;
    if (stop_requested() || exit.signal == SIGTERM || exit.signal == SIGINT) {
      journal.interrupted();
      fmt::print(stderr, "{}stopped; the same command resumes\n", options.terminal ? "\n" : "");
      return 3;
    }
    if (gave_up) return exit.status - worker_status_offset;
    if (!culprit && exit.status == 0) return 0;
    if (!culprit)
      throw RunError(fmt::format("the worker failed outside any config: {}", fault ? fault->cause : exit.cause()));

    if (!fault) fault = {.status = Status::crashed, .cause = exit.cause()};
    if (const std::string text = last_error_text(exit.error_text); !text.empty()) fault->cause += ": " + text;
    if (options.terminal) std::fputs("\r\033[K", stderr);
    blame(journal, *culprit, *fault);
  }
}

// A fault that no supervisor lived to see still counts; a config that was merely cut short runs again.
void settle_earlier_run(const RunOptions& options, JournalWriter& journal) {
  const auto fault = take_fault(options.fault_note(), options.timeout_seconds);
  if (const auto culprit = journal.state().in_flight(); culprit && fault) blame(journal, *culprit, *fault);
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

int conclude(const RunOptions& options, const Plan& plan, const Journal& journal) {
  write_outputs(options.out, journal);
  const auto records = planned_records(plan, journal);
  fmt::print("{}Results are in {}: table.json, results.json, journal.jsonl\n", summarize(journal, records),
             options.out.string());
  const auto unanswered = std::ranges::count_if(records, [](const ProblemRecord* record) {
    return !record->abandoned.empty() || (record->confirmation.empty() && !record->finished.empty());
  });
  if (unanswered == 0) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "error: {} of {} problems have no correct config\n", unanswered, records.size());
  return 3;
}

}  // namespace

int supervise(RunOptions options) {
  const Plan plan = make_plan(options);
  if (options.dry_run) {
    run_dry(options, plan);
    return 0;
  }
  if (options.out.empty()) options.out = default_folder(options);
  options.terminal = ::isatty(STDERR_FILENO) != 0;
  const std::string command = pack(options);

  catch_stop_signals();
  const bool is_new_folder = !std::filesystem::exists(options.out);
  prepare_folder(options.out);
  JournalWriter journal(options.journal());
  journal.claim();
  journal.acquire();
  settle_earlier_run(options, journal);
  journal.start(command);

  const int status = run_workers(options, journal);
  const auto& problems = journal.state().problems();
  if (status == 2 &&
      std::ranges::all_of(problems, [](const ProblemRecord& record) { return record.measurements().empty(); })) {
    // Refused input leaves nothing behind.
    std::error_code ignored;
    if (!std::filesystem::exists(options.out / "table.json")) std::filesystem::remove(options.journal());
    if (is_new_folder) std::filesystem::remove(options.out, ignored);
  }
  if (status == 2 && journal.state().machines_of_last_command().empty()) return status;
  if (status == 2 && !std::filesystem::exists(options.journal())) return status;
  const int conclusion = conclude(options, plan, journal.state());
  return status != 0 ? status : conclusion;
}

}  // namespace teamtune
