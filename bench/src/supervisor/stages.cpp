#include "supervisor/stages.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <teamtune/errors.hpp>
#include <teamtune/files.hpp>
#include <teamtune/merge.hpp>
#include <teamtune/text.hpp>
#include <thread>
#include <unordered_set>

#include "plan/plan_file.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"
#include "platform/world.hpp"
#include "supervisor/blame.hpp"
#include "supervisor/open_run.hpp"
#include "worker/factory_note.hpp"
#include "worker/worker.hpp"

namespace teamtune {
namespace {

// Whatever the whole run already has on a share's problems is not measured again.
void seed_share(JournalWriter& share, const Plan& plan, const std::filesystem::path& whole_journal) {
  std::unordered_set<std::string> ours;
  for (const Job& job : plan.jobs) {
    for (const Settings& problem : job.problems) ours.insert(job.workload->name() + '\n' + problem.key());
  }
  const Journal whole = read_journal(whole_journal);
  merge_into(share, whole, [&](const ProblemId& id) {
    return ours.contains(id.workload + '\n' + whole.find(id)->planned_id().problem.key());
  });
}

void say_stopped(const Request& request, bool terminal) {
  fmt::print(stderr, "{}stopped{}\n", terminal ? "\n" : "",
             request.command == "check" ? "" : "; the same command resumes");
}

}  // namespace

int supervise_stage(const Request& request, Assignment assignment, const std::vector<std::string>& launcher,
                    const std::vector<int>& cpus, JournalWriter& journal) {
  for (;; ++assignment.earlier_workers) {
    std::vector<std::string> command = launcher;
    command.insert(command.end(), {own_executable(), "--worker", pack(assignment)});
    journal.release();
    const Exit exit = run_process(command, cpus);
    std::optional<Fault> fault = take_fault(fault_note(assignment.folder), request.timeout_seconds);
    // A batch system signals every process, and the worker may feel it before we do.
    if (exit.status != 0 && !fault) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    journal.acquire();
    take_factory_note(assignment.folder, journal);

    const auto culprit = journal.state().in_flight();
    if (stop_requested() || exit.signal == SIGTERM || exit.signal == SIGINT) {
      journal.interrupted();
      if (!assignment.is_share) say_stopped(request, assignment.terminal);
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
    if (assignment.terminal) std::fputs("\r\033[K", stderr);
    blame(journal, *culprit, *fault);
  }
}

int supervise_share(const Plan& plan, Assignment assignment, const Placement& placement) {
  const std::filesystem::path whole_journal = journal_file(assignment.folder);
  const Plan share = shard_of(plan, {.index = world().rank(), .count = world().size()});
  assignment.folder = share_folder(assignment.folder, world().rank());
  assignment.stage = Stage::alone;
  assignment.is_share = true;
  assignment.ranks_on_node = placement.ranks_on_node;
  assignment.oversubscribed = placement.oversubscribed;
  assignment.terminal = false;
  const double threads = std::min<double>(
      parse_number(environment("OMP_NUM_THREADS")).value_or(placement.cpus_per_rank), placement.cpus_per_rank);
  ::setenv("OMP_NUM_THREADS", Value(threads).text().c_str(), 1);

  int status = 0;
  catch_stop_signals();
  world().together([&] {
    OpenRun run(share.request, assignment.folder);
    seed_share(run.journal(), share, whole_journal);
    write_plan(assignment.folder, share);
    status = supervise_stage(share.request, assignment, {}, placement.cpus, run.journal());
  });
  die_on_stop_signals();
  return world().largest(status);
}

Plan plan_from_rank_0(const std::function<Plan()>& make) {
  std::string text;
  world().together([&] {
    if (world().rank() == 0) text = pack(make());
  });
  world().broadcast(text);
  return unpack_plan(text);
}

void require_world(int ranks) {
  if (ranks > 0 && ranks != world().size())
    throw InputError(fmt::format("{} ranks were asked for, but the launcher started {}", ranks, world().size()));
}

int run_worker(const Assignment& assignment) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A sweep may crash hundreds of times, and each core file would hold the whole problem.
  const rlimit no_core_files{};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  const auto read_plan = [&] { return unpack_plan(read_file(plan_file(assignment.folder))); };
  if (assignment.stage == Stage::alone) {
    measure_alone(read_plan(), assignment, stdout);
    return 0;
  }

  const World ranks;
  require_world(assignment.ranks);
  const Plan plan = plan_from_rank_0([&] {
    Plan given = read_plan();
    if (assignment.stage == Stage::together && given.request.launcher_decides()) {
      given = plan_for_world(given.request, ranks.size());
      write_plan(assignment.folder, given);
    }
    return given;
  });
  const Placement placement = place_ranks();
  if (assignment.stage == Stage::spread) return supervise_share(plan, assignment, placement);
  measure_together(plan, assignment, placement, stdout);
  return 0;
}

}  // namespace teamtune
