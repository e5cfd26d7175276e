#include "supervisor/stages.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <teamtune/merge.hpp>
#include <teamtune/text.hpp>
#include <thread>
#include <unordered_set>

#include "platform/host.hpp"
#include "platform/process.hpp"
#include "platform/world.hpp"
#include "supervisor/blame.hpp"
#include "supervisor/open_run.hpp"
#include "worker/worker.hpp"

namespace teamtune {
namespace {

// Whatever the whole run already has on a share's problems is not measured again.
void seed_share(JournalWriter& share, const Plan& plan, const std::filesystem::path& whole_journal) {
  std::unordered_set<std::string> ours;
  for (const Job& job : plan) {
    for (const Settings& problem : job.problems) ours.insert(job.workload->name() + '\n' + problem.key());
  }
  merge_into(share, read_journal(whole_journal),
             [&](const ProblemId& id) { return ours.contains(id.workload + '\n' + id.problem.key()); });
}

void say_stopped(const RunOptions& options) {
  fmt::print(stderr, "{}stopped{}\n", options.terminal ? "\n" : "",
             options.command == "check" ? "" : "; the same command resumes");
}

}  // namespace

int supervise_stage(RunOptions options, const std::vector<std::string>& launcher, const std::vector<int>& cpus,
                    JournalWriter& journal) {
  for (;; ++options.earlier_workers) {
    std::vector<std::string> command = launcher;
    command.insert(command.end(), {own_executable(), "--worker", pack(options)});
    journal.release();
    const Exit exit = run_process(command, cpus);
    std::optional<Fault> fault = take_fault(options.fault_note(), options.timeout_seconds);
    // A batch system signals every process, and the worker may feel it before we do.
    if (exit.status != 0 && !fault) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    journal.acquire();

    const auto culprit = journal.state().in_flight();
    if (stop_requested() || exit.signal == SIGTERM || exit.signal == SIGINT) {
      journal.interrupted();
      if (options.share.count == 1) say_stopped(options);
      return 3;
    }
    if (!fault && (exit.status == worker_status_offset + 2 || exit.status == worker_status_offset + 3))
      return exit.status - worker_status_offset;
    if (!culprit && exit.status == 0) return 0;
    if (!culprit) {
      // The shell's status for a command that is not there; run_process has said so.
      if (exit.status == 127) return 2;
      fmt::print(stderr, "error: {} failed outside any config: {}\n",
                 launcher.empty() ? "the worker" : launcher.front(), fault ? fault->cause : exit.cause());
      return 3;
    }

    if (!fault) fault = {.status = Status::crashed, .cause = exit.cause()};
    if (const std::string text = last_error_text(exit.error_text); !text.empty()) fault->cause += ": " + text;
    if (options.terminal) std::fputs("\r\033[K", stderr);
    blame(journal, *culprit, *fault);
  }
}

int supervise_share(RunOptions options, const Placement& placement) {
  const std::filesystem::path whole_journal = options.journal();
  options.out = share_folder(options.out, world().rank());
  options.stage = Stage::team;
  options.share = {.index = world().rank(), .count = world().size()};
  options.ranks_on_node = placement.ranks_on_node;
  options.oversubscribed = placement.oversubscribed;
  options.terminal = false;
  const double threads = std::min<double>(
      parse_number(environment("OMP_NUM_THREADS")).value_or(placement.cpus_per_rank), placement.cpus_per_rank);
  ::setenv("OMP_NUM_THREADS", Value(threads).text().c_str(), 1);

  double status = 0;
  catch_stop_signals();
  world().together([&] {
    OpenRun run(options);
    seed_share(run.journal(), make_plan(options), whole_journal);
    status = supervise_stage(options, {}, placement.cpus, run.journal());
  });
  die_on_stop_signals();
  world().maximum({&status, 1});
  return static_cast<int>(status);
}

int run_worker(RunOptions options) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A sweep may crash hundreds of times, and each core file would hold the whole problem.
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  if (options.stage == Stage::team) {
    measure_team_stage(options, stdout);
    return 0;
  }

  const World ranks;
  if (options.stage_ranks > 0 && ranks.size() != options.stage_ranks) {
    throw InputError(
        fmt::format("{} ranks were asked for, but the launcher started {}", options.stage_ranks, ranks.size()));
  }
  if (!options.names_ranks()) options.ranks = options.launcher.empty() ? 0 : ranks.size();
  const Placement placement = place_ranks();
  if (options.stage == Stage::spread) return supervise_share(options, placement);
  measure_mpi_stage(options, placement, stdout);
  return 0;
}

}  // namespace teamtune
