#include "run/supervisor/application.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <teamtune/errors.hpp>
#include <teamtune/escape.hpp>

#include "output/folder.hpp"
#include "output/next_command.hpp"
#include "output/site_summary.hpp"
#include "run/supervisor/command.hpp"
#include "run/supervisor/open_run.hpp"
#include "run/supervisor/program_proof.hpp"
#include "run/worker/machine.hpp"
#include "runtime/measure/agenda.hpp"
#include "runtime/measure/axis_lists.hpp"
#include "runtime/site/lock.hpp"
#include "table/findings.hpp"

namespace teamtune {
namespace {

struct Tuned {
  int status = 0;
  std::vector<SiteEvent> events{};
  std::optional<ProgramProof> proof{};
};

Tuned run_all(const Request& request, const std::vector<TableRow>& table, JournalWriter& journal) {
  Tuned tuned;
  std::optional<Program> program;
  std::optional<SiteRuns> runs;
  try {
    program.emplace(request, std::filesystem::absolute(request.out));
    program->show_plain_run();
    runs.emplace(request, *program, journal);
    runs->tune();
    if (table.empty()) {
      tuned.proof = prove_winners(request, *program, *runs, journal);
    } else {
      tuned.events = faults_of_table(request, table, *program, *runs, journal.state());
    }
  } catch (const BudgetSpent&) {
    tuned.status = !runs || runs->events().empty() ? 3 : 0;
    fmt::print(stderr, "{}: the budget is spent, so the command was stopped before its end{}\n",
               tuned.status == 0 ? "note" : "error",
               tuned.status == 0
                   ? "; winners that are not proved yet stay out of the table, and the same command goes on"
                   : ", and before any site was tuned; it must last for about ten runs");
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{}{}\n", stop_requested() ? "" : "error: ", printable(error.what()));
    tuned.status = dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 3;
  }
  if (program) program->publish_files();
  if (runs) tuned.events.insert(tuned.events.begin(), runs->events().begin(), runs->events().end());
  return tuned;
}

// Returns an exit status.
int print_tuned(const Request& request, const Journal& journal, const Tuned& tuned) {
  if (tuned.proof) fmt::print("{}\n\n", program_sentence(*tuned.proof));
  if (print_site_summary(request, journal, tuned.events)) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "error: no site was tuned\n");
  return 3;
}

}  // namespace

int run_application(Request request) {
  require_one_teamtune(request.command);
  judgement_of(request);
  split_axes(request.axes);
  const auto table = request.table.empty() ? std::vector<TableRow>() : site_entries_to_check(request);
  if (request.out.empty())
    request.out = default_folder(request, shell_text(request.application) + digest_of_programs(request.application));
  // A config may crash many times, and each core file would hold the whole application.
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  catch_stop_signals();

  OpenRun run(request, request.out);
  FolderLock(request.out).wait_until_free();
  const Journal& journal = run.journal().state();
  for (const ProblemRecord& record : journal.problems()) {
    const bool is_site = is_for_sites(journal.machine(record.id.machine).facts);
    if (is_site && wants_site(request, record.id.workload)) reopen(record, request, run.journal());
  }
  const Tuned tuned = run_all(request, table, run.journal());
  const int status = tuned.status;
  if (!run.write_results(status)) return status;
  const int verdict =
      table.empty() ? print_tuned(request, journal, tuned) : print_site_statuses(request, table, journal, tuned.events);
  fmt::print("{}", where_results_are(request.out));
  if (status == 0 && verdict == 0 && table.empty()) fmt::print("{}", next_for_application(request, journal));
  return status != 0 ? status : verdict;
}

}  // namespace teamtune
