#include "run/supervisor/application.hpp"

#include <fmt/format.h>

#include <teamtune/errors.hpp>

#include "output/next_command.hpp"
#include "output/site_summary.hpp"
#include "platform/process/supervisor.hpp"
#include "run/supervisor/open_run.hpp"
#include "run/supervisor/program_proof.hpp"
#include "run/supervisor/table_check.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/measure/driver.hpp"
#include "runtime/measure/folder_files.hpp"
#include "support/process_lock.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

struct Tuned {
  std::optional<Program> program{};
  std::optional<SiteRuns> runs{};
  std::optional<ProgramProof> proof{};
  std::optional<TableCheck> check;
};

void run_all(const Request& request, JournalWriter& journal, Tuned& tuned) {
  Program& program = *tuned.program;
  try {
    program.show_plain_run();
    SiteRuns& runs = tuned.runs.emplace(request, program, journal);
    runs.tune();
    if (tuned.check) {
      tuned.check->prove(program, runs, journal);
    } else {
      tuned.proof = prove_winners(request, program, runs, journal);
    }
  } catch (const BudgetSpent&) {
    const std::string stop = "the budget is spent, so the command was stopped before its end";
    if (!tuned.runs || tuned.runs->events().empty())
      throw RunError(stop + ", and before any site was tuned; it must last for about ten runs");
    fmt::print(stderr,
               "note: {}; winners that are not proved yet stay out of the table, and the same command goes on\n", stop);
  }
}

Conclusion print_tuned(const Request& request, const Tuned& tuned, const Journal& journal) {
  const std::vector<SiteEvent> events = tuned.runs ? tuned.runs->events() : std::vector<SiteEvent>();
  if (tuned.check) return {.status = tuned.check->conclude(events, journal)};
  if (tuned.proof) fmt::print("{}\n\n", program_sentence(*tuned.proof));
  if (!print_site_summary(request, journal, events)) return {.status = 3, .error = "no site was tuned"};
  return {.next_command = next_for_application(request, journal)};
}

}  // namespace

int run_application(Request request) {
  require_one_teamtune(request.command);
  const Patterns patterns(request);
  split_axes(request.axes);
  std::optional<TableCheck> check;
  if (!request.table.empty()) check.emplace(request);
  if (request.out.empty())
    request.out = default_folder(request, shell_text(request.application) + digest_of_programs(request.application));
  forbid_core_files();
  catch_stop_signals();

  OpenRun run(request, request.out);
  ProcessLock::on_file(lock_file(request.out)).wait_until_free();
  const Journal& journal = run.journal().state();
  for (const ProblemRecord& record : journal.problems()) {
    const bool is_site = is_for_sites(journal.machine(record.id.machine).facts);
    if (is_site && wants_site(request, record.id.workload)) reopen(record, request, run.journal());
  }
  Tuned tuned{.check = std::move(check)};
  const int status = run.attempt([&] {
    tuned.program.emplace(request, patterns);
    run_all(request, run.journal(), tuned);
  });
  if (tuned.program) tuned.program->publish_files();
  return run.conclude(status, [&](const Journal& state) { return print_tuned(request, tuned, state); });
}

}  // namespace teamtune
